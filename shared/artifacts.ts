export type ArtifactType = 'plan' | 'task' | 'walkthrough' | 'media' | 'other';

/** How a window can show a file. A `file` can only be pointed at in the file manager. */
export type ArtifactFormat = 'markdown' | 'text' | 'image' | 'file';

export const ARTIFACT_LIMITS = {
  /** Listed for one conversation. Media are the first to be left out. */
  files: 2000,
  /** Read of one document. */
  textBytes: 2 * 1024 * 1024,
  /** Of all earlier versions of one document. The oldest are the first to be left out. */
  versionCharacters: 4_000_000,
  /** Of one image. Recordings of the browser are animated images, and the largest. */
  imageBytes: 100 * 1024 * 1024,
} as const;

/** A document, picture or upload in a conversation's own folder, `brain/<id>/`. */
export interface Artifact {
  /** Its path inside that folder, with forward slashes. It identifies the artifact within the conversation. */
  key: string;
  name: string;
  path: string;
  type: ArtifactType;
  format: ArtifactFormat;
  /** ISO 8601, in UTC: the time that Antigravity recorded, or else the file's. */
  updatedAt: string;
  bytes: number;
  /** Differs whenever the file has been written again. */
  revision: string;
  /** The agent's own description. */
  summary: string | null;
  /** The user attached it. */
  uploaded: boolean;
  /** The copies that Antigravity kept, oldest first. The last often equals the current text. */
  copies: { path: string; time: number }[];
}

export interface ArtifactListing {
  /** The conversation's own folders: usually one, or more when several of Antigravity's products have it. */
  folders: string[];
  /** The plan, the task list, the walkthrough, other documents, then media. The newest of each type comes first. */
  artifacts: Artifact[];
  /** What could not be read, a sentence each. */
  problems: string[];
}

export interface TaskProgress {
  done: number;
  inProgress: number;
  total: number;
}

export interface ConversationArtifacts {
  /** `progress` is set for a task list that has tasks. */
  artifacts: (Artifact & { progress: TaskProgress | null })[];
  problems: string[];
}

export interface ArtifactText {
  text: string;
  /** The file is over the limit, and `text` is its start. */
  cut: boolean;
}

export interface EarlierVersion {
  /** Counts from 1, oldest first. */
  number: number;
  text: string;
  time: number | null;
  /** It was worked out from the edits in the transcript, so it lacks any change made by other means. */
  rebuilt: boolean;
}

export interface EarlierVersions {
  versions: EarlierVersion[];
  /** How many older ones are over the limit. */
  leftOut: number;
}

/** A file that a link or an image in a conversation's Markdown names. */
export interface LinkedFile {
  path: string;
  /** Set for a file that a window can show as an image. */
  imageType: string | null;
  bytes: number;
  /** Differs whenever the file has been written again. */
  revision: string;
}

const IMAGE_TYPES = new Map([
  ...['png', 'jpeg', 'gif', 'webp', 'avif', 'bmp'].map((ending) => [ending, `image/${ending}`] as const),
  ['jpg', 'image/jpeg'],
  ['svg', 'image/svg+xml'],
]);

export const imageTypeOf = (name: string): string | null =>
  IMAGE_TYPES.get(/\.(\w+)$/.exec(name)?.[1]?.toLowerCase() ?? '') ?? null;

/** Where a window loads local images from. The desktop answers there, never the network. */
export const LOCAL_IMAGE_SCHEME = 'gimbal-image';

export const LOCAL_IMAGE_ORIGIN = `${LOCAL_IMAGE_SCHEME}://local`;
