import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';

const root = process.env.GIMBAL_TEST_MATERIAL ?? resolve(import.meta.dirname, '../../shared');

/** A path in the recordings and cases kept beside the checkout. They are other people's data, so never in it. */
export const material = (...parts) => join(root, ...parts);

export const hasMaterial = existsSync(material('captures'));

if (!hasMaterial) console.warn(`Skipping the tests on real recordings: ${material('captures')} is missing.`);
