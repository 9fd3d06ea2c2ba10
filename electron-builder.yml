appId: app.gimbal.desktop
productName: Gimbal
artifactName: ${productName}-${version}-${os}-${arch}.${ext}

files:
  - out/**
  - '!out/main/compile-cache'
  - bin/open-app.js
  - scripts/{failed-start,shell,start-app}.js
  - resources/icons/**
  - resources/plugin/**
  - '!resources/icons/app*'
  - '!node_modules/node-addon-api/**'
  - '!node_modules/better-sqlite3/{deps,src}/**'
asarUnpack:
  - '**/*.node'
  # node-pty also starts helper programs and a thread from its own files.
  - node_modules/@lydell/**
# better-sqlite3 ships N-API binaries, which suit any Electron.
npmRebuild: false
# The app speaks English only.
electronLanguages: [en, en-US]
# No feed, so no updater. "npm run package" sets one from GIMBAL_UPDATE_URL.
publish: null

electronFuses:
  # The gimbal command, the hook relay, the windowless host and the simulator run this binary as Node.
  runAsNode: true
  # Playwright attaches through --inspect. With runAsNode on, closing this would protect nothing.
  enableNodeCliInspectArguments: true
  # A NODE_OPTIONS meant for the user's project must not reach the guard.
  enableNodeOptionsEnvironmentVariable: false
  onlyLoadAppFromAsar: true
  enableEmbeddedAsarIntegrityValidation: true
  grantFileProtocolExtraPrivileges: false
  # There are no cookies, and this would make macOS ask for the keychain.
  enableCookieEncryption: false
  # Flipping fuses breaks the signature without which Apple silicon runs nothing.
  resetAdHocDarwinSignature: true

mac:
  target: [dmg, zip]
  category: public.app-category.developer-tools
  icon: resources/icons/app-mac.png
  extraResources:
    - { from: resources/bin/gimbal, to: bin/gimbal }
  extendInfo:
    # Lets a folder be dropped on the Dock icon.
    CFBundleDocumentTypes:
      - { CFBundleTypeName: Folder, CFBundleTypeRole: Viewer, LSHandlerRank: None, LSItemContentTypes: [public.folder] }

win:
  target: nsis
  icon: resources/icons/app.png
  extraResources:
    - { from: resources/bin/gimbal.cmd, to: bin/gimbal.cmd }

linux:
  target: [deb, AppImage, tar.gz]
  # "gimbal" is the command's name.
  executableName: gimbal-app
  # Wayland's portal gives a global shortcut only to an app whose desktop entry has the name in package.json.
  syncDesktopName: true
  maintainer: Gimbal maintainers
  category: Development
  icon: resources/icons/app.png
  extraResources:
    - { from: resources/bin/gimbal, to: bin/gimbal }

# Installing it also installs electron-builder's AppArmor profile, without which Ubuntu 24.04 refuses Chromium's sandbox.
deb:
  depends: [libgtk-3-0, libnss3, libasound2, libgbm1, libxss1, libxtst6, libnotify4, xdg-utils]
  recommends: [git, curl, fonts-noto-color-emoji]
  fpm: [resources/deb/gimbal=/usr/bin/gimbal]
