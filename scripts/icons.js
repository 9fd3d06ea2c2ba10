// Draws resources/icons from resources/icon.svg. It runs in Electron, whose canvas does the drawing.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { app, BrowserWindow } from 'electron';
import { root } from './shell.js';

const source = readFileSync(join(root, 'resources', 'icon.svg'), 'utf8');
const drawing = source.slice(source.indexOf('>') + 1, source.lastIndexOf('</svg>'));

/** @param {string} body */
const svg = (body, viewBox = '0 0 32 32') =>
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="${viewBox}">${body}</svg>`;

/** The states differ in shape as well as colour, since macOS draws them in one ink. */
const BADGES = {
  idle: null,
  working: { colour: '#10b981', sign: 'M22.5 21.5v7l5.5-3.5z' },
  'needs-you': { colour: '#f5a50b', sign: 'M23.6 20.4h2.8v5.4h-2.8zM23.6 27h2.8v2.6h-2.8z' },
};

/** @param {(typeof BADGES)[keyof typeof BADGES]} badge @param {boolean} oneInk */
function trayIcon(badge, oneInk) {
  const ink = oneInk ? '#tile { display: none } #mark { color: #000; scale: 1.3; transform-origin: 16px 16px }' : '';
  const base = `<style>#mark { stroke-width: 2.1 } ${ink}</style>${drawing}`;
  if (!badge) return svg(base);
  const everything = '<rect width="32" height="32" fill="#fff" />';
  return svg(`
    <mask id="gap">${everything}<circle cx="25" cy="25" r="8.8" /></mask>
    <mask id="sign">${everything}<path d="${badge.sign}" /></mask>
    <g mask="url(#gap)">${base}</g>
    <circle cx="25" cy="25" r="7" ${oneInk ? 'mask="url(#sign)"' : `fill="${badge.colour}"`} />
    ${oneInk ? '' : `<path d="${badge.sign}" fill="#1b1c20" />`}`);
}

/** @type {{ name: string, size: number, image: string }[]} */
const ICONS = [
  { name: 'app', size: 512, image: svg(drawing) },
  // macOS expects a margin of a tenth.
  { name: 'app-mac', size: 1024, image: svg(drawing, '-4 -4 40 40') },
  { name: 'window', size: 128, image: svg(drawing) },
  ...Object.entries(BADGES).flatMap(([state, badge]) => [
    { name: state, size: 32, image: trayIcon(badge, false) },
    { name: `${state}Template`, size: 18, image: trayIcon(badge, true) },
    { name: `${state}Template@2x`, size: 36, image: trayIcon(badge, true) },
  ]),
];

async function drawAll() {
  await app.whenReady();
  const { webContents } = new BrowserWindow({ show: false });
  await webContents.loadURL('about:blank');
  for (const { name, size, image } of ICONS) {
    const address = String(
      await webContents.executeJavaScript(`(async () => {
        const image = Object.assign(new Image(), { src: "data:image/svg+xml,${encodeURIComponent(image)}" });
        await image.decode();
        const canvas = Object.assign(document.createElement('canvas'), { width: ${size}, height: ${size} });
        canvas.getContext('2d').drawImage(image, 0, 0, ${size}, ${size});
        return canvas.toDataURL();
      })()`),
    );
    writeFileSync(join(root, 'resources', 'icons', `${name}.png`), address.slice(address.indexOf(',') + 1), 'base64');
  }
}

drawAll().then(
  () => app.exit(),
  (error) => {
    console.error(error);
    app.exit(1);
  },
);
