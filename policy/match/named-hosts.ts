// A held host in a command's words: held where the program is known to connect there, and doubt where it may.
import type { Invocation, Word } from '../../parser/types.ts';
import { addressIn, connectionsOf, type Endpoint, urlsIn } from '../effects/connections.ts';
import { hostsReached, showHost } from '../effects/hosts.ts';
import { connectionFindings } from '../effects/match-effects.ts';
import type { World } from '../types.ts';
import type { Finding } from './finding.ts';
import { PROSE_OPTION, runsNoArgument } from './held-words.ts';
import type { HoldSet } from './hold-set.ts';
import { isInterpreter } from './interpreters.ts';
import type { Run } from './runs.ts';

/** These only ask about a name, or have a grammar that says where they connect. */
const ACCOUNTED_FOR = /^(dig|host|nslookup|getent|whois|ssh-keygen|[gmn]?awk|n?vim?|curl|wget|https?|xhs?)$/;

const textIn = (word: Word): string => (word.known ? word.text : word.source.replaceAll('"', ''));

/** Doubt about each held host that one of these texts is, or has in a URL. `who` is what may connect. */
export function hostsNamedIn(texts: string[], who: string, set: HoldSet, world: World): Finding[] {
  if (set.hosts.length === 0) return [];
  const parts = texts.flatMap((text) => (/\s/.test(text) ? [] : text.toLowerCase().split(/[=,;]/)));
  const bare = parts.flatMap((part) => addressIn(part.replace(/^tcp:|(?<=.)\/.*|:(?!\d+(?:\/|$))[^:]*$/g, '')));
  const inUrls = texts.flatMap((text) => urlsIn(text));
  const named = set.hosts.filter((held) => {
    const hasPort = ({ port }: Endpoint): boolean =>
      held.port === undefined || (port === undefined ? parts.includes(`${held.port}`) : port === held.port);
    const isReached = ({ host, port }: Endpoint): boolean =>
      hostsReached([held], host, port ?? held.port ?? 0, world).length > 0;
    return inUrls.some(isReached) || bare.some((each) => each.host === held.host && hasPort(each));
  });
  return named.map((held) => {
    const why = `${who} names ${showHost(held)}, and may connect to it`;
    return { holdId: held.holdId, result: 'unknown word', why, seenBy: 'kernel', isUnfounded: true };
  });
}

export function namedHosts(run: Run, invocation: Invocation, set: HoldSet, world: World): Finding[] {
  if (set.hosts.length === 0 || invocation.inProcess) return [];
  const { names, call } = run;
  const connections = connectionsOf(names, call, world);
  if (connections) return connections.flatMap(({ host, port = 0 }) => connectionFindings(host, port, set, world));
  // A wrapper's words are judged as the command that it starts, and an interpreter's as its script.
  const isWrapper = invocation.role !== 'script' && invocation.children.some(({ elsewhere }) => !elsewhere);
  if (isWrapper || runsNoArgument(run) || names.some((name) => ACCOUNTED_FOR.test(name) || isInterpreter(name)))
    return [];
  const texts = call.args.map(textIn);
  const isProse = (text: string, at: number): boolean =>
    PROSE_OPTION.test(texts[at - 1] ?? '') || PROSE_OPTION.test(text.split('=', 1)[0] ?? '');
  const given = [...texts.filter((text, at) => !isProse(text, at)), ...Object.values(invocation.env).map(textIn)];
  return hostsNamedIn(given, call.program || 'it', set, world);
}
