import { contextBridge, ipcRenderer, webUtils } from 'electron';
import type { Bridge, Channel, DesktopEvent } from '#shared/contract/desktop.ts';

const bridge: Bridge = {
  request: (name, input) => ipcRenderer.invoke('gimbal:request' satisfies Channel, name, input) as Promise<string>,
  listen(listener) {
    ipcRenderer.on('gimbal:event' satisfies Channel, (_, json: string) => listener(json));
  },
  listenToDesktop(listener) {
    ipcRenderer.on('gimbal:desktop' satisfies Channel, (_, event: DesktopEvent) => listener(event));
  },
  pathOf: (file) => webUtils.getPathForFile(file),
};

contextBridge.exposeInMainWorld('gimbal', bridge);
