import { contextBridge, ipcRenderer, webUtils } from 'electron';
import type { Bridge, Channel, DesktopEvent, Reply, WindowEvent } from '#shared/contract/desktop.ts';

const bridge: Bridge = {
  request: (name, input) => ipcRenderer.invoke('gimbal:request' satisfies Channel, name, input) as Promise<Reply>,
  listen(listener) {
    ipcRenderer.on('gimbal:event' satisfies Channel, (_, event: WindowEvent) => listener(event));
  },
  listenToDesktop(listener) {
    ipcRenderer.on('gimbal:desktop' satisfies Channel, (_, event: DesktopEvent) => listener(event));
  },
  pathOf: (file) => webUtils.getPathForFile(file),
};

contextBridge.exposeInMainWorld('gimbal', bridge);
