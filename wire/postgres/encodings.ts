// PostgreSQL's client encodings. In some, the second byte of a character may be that of a backslash.

import { isAscii } from 'node:buffer';
import { orElse } from '../../platform/system/facts.ts';

/** By PostgreSQL's name, the label that `TextDecoder` takes. */
const LABELS: Record<string, string> = {
  SJIS: 'shift_jis',
  BIG5: 'big5',
  GBK: 'gbk',
  GB18030: 'gb18030',
  UHC: 'euc-kr',
  EUC_KR: 'euc-kr',
  EUC_JP: 'euc-jp',
  EUC_CN: 'gbk',
  KOI8R: 'koi8-r',
  KOI8U: 'koi8-u',
  WIN866: 'ibm866',
  LATIN6: 'iso-8859-10',
  LATIN7: 'iso-8859-13',
  LATIN8: 'iso-8859-14',
  LATIN9: 'iso-8859-15',
};

/** Undefined for bytes that cannot be decoded here. */
export function decode(bytes: Buffer, start: number, end: number, encoding: string): string | undefined {
  if (encoding === 'UTF8' || encoding === 'SQL_ASCII') return bytes.toString('utf8', start, end);
  const part = bytes.subarray(start, end);
  if (isAscii(part)) return part.toString();
  const label = LABELS[encoding] ?? encoding.replace(/^WIN/, 'windows-').replaceAll('_', '-');
  return orElse(undefined, () => new TextDecoder(label, { fatal: true }).decode(part));
}
