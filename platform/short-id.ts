// Apart from clock.ts, which would cost a client the loading of node:crypto.
export function shortId(id: string): string {
  return /^[0-9a-f]{20}$/.test(id) ? id.slice(0, 8) : id;
}
