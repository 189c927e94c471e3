// HTTPie and xh: `http [METHOD] URL [ITEM…]`.
import type { Word } from '../../../parser/types.ts';
import { defineGrammar, type Finish } from '../../grammar/engine.ts';
import type { CommandLine } from '../../grammar/line.ts';
import { isOn, optionValue } from '../../grammar/options.ts';
import { asList, known, spells, startOf, textOf, unknown } from '../../grammar/words.ts';
import { readRequests, withoutUrl } from './request.ts';

const METHOD = /^(?:get|head|post|put|patch|delete|options)$/i;

/** `==` makes a parameter, `:` and `;` a header, and the rest a part of the body. */
const separatorOf = (item: Word): string | undefined => /==|:=|[=@:;]/.exec(startOf(item).replace(/\\./g, ''))?.[0];

function impliedMethod({ options, call }: CommandLine, items: Word[]): Word | undefined {
  const hasInput = call.stdin.from !== 'inherited' && !isOn(options, '--ignore-stdin');
  const hasBody = items.map(separatorOf).some((separator) => separator && /^(?::?=|@)$/.test(separator));
  if (hasInput || hasBody || optionValue(options, '--raw')) return known('POST');
  const unread = items.find((item) => !item.known && separatorOf(item) === undefined);
  return unread && !unread.known ? unknown(unread.source) : undefined;
}

function fullUrl({ call, options }: CommandLine, url: Word, items: Word[]): Word {
  const isSecure = call.program.endsWith('s') || isOn(options, '--https');
  const start = startOf(url)
    .replace(/^:\/\//, '')
    .replace(/^:(?!:)(\d*)/, (_, port) => `localhost${port && `:${port}`}`);
  const full = isSecure && start !== '' && !start.includes('://') ? `https://${start}` : start;
  if (!url.known) return { ...url, prefix: full };
  const query = items.flatMap((item) => (separatorOf(item) === '==' ? (textOf(item)?.replace('==', '=') ?? []) : []));
  return known(query.length > 0 ? `${full}${full.includes('?') ? '&' : '?'}${query.join('&')}` : full);
}

const finish: Finish = (line, action) => {
  const { operands } = line.options;
  const [first, second] = operands;
  const isWord = first && (first.known ? /^[a-z]+$/i.test(first.text) : first.prefix === '');
  const isItem = second && first?.known === false && !/^:|^[\w.-]+(?::\d+)?(?:\/|$)|^\w+:\/\/|^$/.test(startOf(second));
  const hasMethod = isWord && !isItem && (second !== undefined || spells(first, METHOD));
  const [url, ...items] = operands.slice(hasMethod ? 1 : 0);
  const method = hasMethod ? first : impliedMethod(line, items);
  if (!url) return withoutUrl(line, action, method);
  const saved = asList(optionValue(line.options, '--output'));
  const direct = !optionValue(line.options, '--unix-socket', '--resolve');
  const socket = optionValue(line.options, '--unix-socket');
  const request = { url: fullUrl(line, url, items), method, direct, headers: items, socket };
  return { ...readRequests(line, action, [request], saved), ...(action.inert && { connections: [] }) };
};

export const httpie = defineGrammar({
  name: 'httpie',
  family: 'http',
  programs: ['http', 'https', 'xh', 'xhs'],
  syntax: { abbreviations: true, negation: true },
  options: `--version|-V --manual --json|-j --form|-f --multipart --boundary= --raw= --compress|-x --pretty= --style|-s=
    --response-charset= --response-mime= --format-options= --print|-p= --history-print|-P= --headers|-h --meta|-m --body|-b
    --verbose|-v --all --stream|-S --output|-o= --download|-d --continue|-c --quiet|-q --session= --session-read-only=
    --auth|-a= --auth-type|-A= --ignore-netrc --offline --proxy= --follow|-F --max-redirects= --max-headers= --timeout=
    --check-status --path-as-is --chunked --verify= --ssl= --ciphers= --cert= --cert-key= --cert-key-pass=
    --ignore-stdin|-I --default-scheme= --https --http-version= --resolve= --interface= --unix-socket= --curl --curl-long`,
  qualifiers: { insecure: '--verify=no|false' },
  inert: ['--offline', '--manual', '--curl', '--curl-long'],
  finish,
  examples: [
    {
      hold: 'curl -X POST localhost:8080/deploy',
      matches: [
        'http post :8080/deploy',
        'xh -a me:secret :8080/deploy count:=1',
        'http :8080/deploy < NOTES.md',
        'http -f localhost:8080/deploy "note=$NOTE"',
      ],
      differs: [
        'http :8080/deploy q==1 X-Token:a=b',
        'http --offline POST :8080/deploy',
        'http -I :8080/deploy < NOTES.md',
        'http PUT :8080/deploy a=1',
      ],
      unknownWord: ['http "$METHOD" :8080/deploy', 'http POST "$URL"', 'http "$URL" a=1'],
    },
    {
      hold: 'https example.com/run stage==prod',
      matches: ['curl example.com/run?stage=prod'],
      differs: ['xh example.com/run'],
    },
    { hold: 'curl -k', matches: ['https --verify=no example.com'], differs: ['https example.com'] },
  ],
});
