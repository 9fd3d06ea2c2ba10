import { contextBridge, ipcRenderer } from 'electron';
import type { Bridge, Channel, Reply, WindowEvent } from '#shared/contract/desktop.ts';

const bridge: Bridge = {
  request: (name, input) => ipcRenderer.invoke('gimbal:request' satisfies Channel, name, input) as Promise<Reply>,
  listen(listener) {
    ipcRenderer.on('gimbal:event' satisfies Channel, (_, event: WindowEvent) => listener(event));
  },
};

contextBridge.exposeInMainWorld('gimbal', bridge);
