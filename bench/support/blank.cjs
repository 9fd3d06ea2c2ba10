// The yardstick: Electron with one empty window of Gimbal's size.
const { app, BrowserWindow } = require('electron');

void app.whenReady().then(() => new BrowserWindow({ width: 1280, height: 840 }).loadURL('data:text/html,<p>Blank</p>'));
