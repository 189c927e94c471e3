// Reading a host's own settings. They are the host's to complain about, so one that cannot be read counts as empty.

import { readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { type ParseError, parse } from 'jsonc-parser/lib/esm/main.js';
import { parentsOf } from '../platform/pure/paths.ts';
import { orElse } from '../platform/system/facts.ts';
import { fieldsOf, type JsonObject } from './common/tool-calls.ts';

export type Env = Readonly<Record<string, string | undefined>>;

export function textIn(file: string): string | undefined {
  return orElse(undefined, () => readFileSync(file, 'utf8'));
}

/** The paths in a folder whose names fit, in the order of those names. */
export function filesIn(folder: string, fits: RegExp): string[] {
  const names = orElse([], () => readdirSync(folder)).filter((name) => fits.test(name));
  return names.sort().map((name) => join(folder, name));
}

/** JSON with comments, as these hosts take it. Undefined unless it is an object. */
export function parseSettings(text: string): JsonObject | undefined {
  const errors: ParseError[] = [];
  const value: unknown = parse(text.replace(/^\uFEFF/, ''), errors, { allowTrailingComma: true });
  return errors.length === 0 && fieldsOf(value) === value ? fieldsOf(value) : undefined;
}

export function settingsIn(file: string): JsonObject {
  return parseSettings(textIn(file) ?? '{}') ?? {};
}

/** The value at a dotted key in the last of these layers that has one. */
export function setting(layers: JsonObject[], key: string): unknown {
  const values = layers.map((layer) => key.split('.').reduce<unknown>((at, part) => fieldsOf(at)[part], layer));
  return values.findLast((value) => value !== undefined);
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** A folder that a variable may move, and that otherwise lies in HOME. */
export function hostFolder(env: Env, variable: string, fallback: string): string {
  return resolve(env[variable] || join(env.HOME || homedir(), fallback));
}

/** The folder and each one above it, nearest first. */
export function foldersUpFrom(folder: string): string[] {
  return [folder, ...parentsOf(folder)];
}

export function isOn(value: string | undefined): boolean {
  return value !== undefined && /^(1|true|yes|on)$/i.test(value.trim());
}
