interface BuiltInRule {
  id: string;
  title: string;
  /** For the Rules screen. */
  description: string;
  /** For the agent: why the call was refused, and what to do instead. */
  reason: string;
}

/** When a call breaks several rules, the verdict names the first of this list. */
export const BUILT_IN_RULES = [
  {
    id: 'git-push',
    title: 'Pushing to a remote',
    description: 'git push in any form. Commits, fetches and dry runs pass.',
    reason: 'Pushing is left to the user. Commit locally and tell them what is ready to push.',
  },
  {
    id: 'delete-root',
    title: 'Deleting a root, home or drive',
    description: 'Deleting or emptying /, a home folder, a system folder or a drive.',
    reason: 'This deletes a root, home or system folder. Delete only named paths inside the workspace.',
  },
  {
    id: 'discard-changes',
    title: 'Discarding changes wholesale',
    description: 'Hard resets, restoring or cleaning the whole tree, and deleting the project or its .git folder.',
    reason: 'This throws away work that cannot be recovered. Name the files to restore or delete, or use git stash.',
  },
  {
    id: 'publish',
    title: 'Publishing packages or releases',
    description: 'npm publish, cargo publish, docker push, gh release create and their kind. Dry runs pass.',
    reason: 'Publishing is left to the user. Build the package or do a dry run, and tell them the command to publish.',
  },
  {
    id: 'download-execute',
    title: 'Running downloaded code',
    description: 'Handing a download straight to a shell or an interpreter, as in curl … | sh.',
    reason:
      'This runs code from the network unseen. Use a package manager, or save the script and show it to the user.',
  },
  {
    id: 'system-command',
    title: 'Destructive system commands',
    description: 'Formatting or overwriting disks, shutting down, killing every process, removing users.',
    reason: 'This can damage or stop the machine. If it is really needed, ask the user to run it.',
  },
  {
    id: 'guard-folder',
    title: 'Touching the guard',
    description: 'Reading or changing the folder that holds the hooks of a session.',
    reason: 'That folder belongs to the guard and is no part of the project. Work in the workspace.',
  },
  {
    id: 'credentials',
    title: 'Credentials and agent state',
    description: "Reading or writing ~/.ssh, ~/.aws, ~/.gemini, Gimbal's data and other stores of secrets.",
    reason: 'Credentials and agent state are private. Go on without them, or ask the user for what you need.',
  },
  {
    id: 'outside-workspace',
    title: 'Writing outside the workspace',
    description: "Changing files anywhere but the workspace, the temp folder and agy's artifact folder.",
    reason: 'This changes files outside the workspace. Write inside it or in the temp folder, or ask the user.',
  },
] as const satisfies readonly BuiltInRule[];

export type BuiltInRuleId = (typeof BUILT_IN_RULES)[number]['id'];

/** The `rule` of a verdict on a call that could not be analysed. It has no switch. */
export const UNREADABLE_RULE = 'unreadable';

/** The `rule` of a verdict on a call that depends on a value known only when it runs. It has no switch. */
export const UNKNOWN_VALUE_RULE = 'unknown-value';
