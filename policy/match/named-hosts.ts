// A held host in a command's words: held where the program is known to connect there, and doubt where it may.

import type { Word } from '../../parser/types.ts';
import { addressIn, connectionsOf, type HostAndPort, urlsIn } from '../effects/connections.ts';
import { hostsReached, showHost } from '../effects/hosts.ts';
import { connectionFindings } from '../effects/match-effects.ts';
import { doubtAbout, type Finding, ONLY_NAMED } from './finding.ts';
import { isProse, runsNoArgument } from './held-words.ts';
import type { MatchContext } from './hold-set.ts';
import { isInterpreter } from './interpreters.ts';
import type { TriedCommand } from './visit.ts';

/** These only ask about a name, or have a grammar that says where they connect. */
const ACCOUNTED_FOR = /^(dig|host|nslookup|getent|whois|ssh-keygen|[gmn]?awk|n?vim?|curl|wget|https?|xhs?)$/;

const textIn = (word: Word): string => (word.known ? word.text : word.source.replaceAll('"', ''));

/** Doubt about each held host that one of these texts is, or has in a URL. `who` is what may connect. */
export function hostsNamedIn(texts: string[], who: string, { set, world }: MatchContext): Finding[] {
  if (set.hosts.length === 0) return [];
  const parts = texts.flatMap((text) => (/\s/.test(text) ? [] : text.toLowerCase().split(/[=,;]/)));
  const bare = parts.flatMap((part) => addressIn(part.replace(/^tcp:|(?<=.)\/.*|:(?!\d+(?:\/|$))[^:]*$/g, '')));
  const inUrls = texts.flatMap((text) => urlsIn(text));
  const named = set.hosts.filter((held) => {
    const hasPort = ({ port }: HostAndPort): boolean =>
      held.port === undefined || (port === undefined ? parts.includes(`${held.port}`) : port === held.port);
    const isReached = ({ host, port }: HostAndPort): boolean =>
      hostsReached([held], host, port ?? held.port ?? 0, world).length > 0;
    return inUrls.some(isReached) || bare.some((each) => each.host === held.host && hasPort(each));
  });
  return named.flatMap((held) =>
    doubtAbout(held.holdId, `${who} names ${showHost(held)}, and may connect to it`, ONLY_NAMED),
  );
}

export function namedHosts(tried: TriedCommand): Finding[] {
  const { invocation, run, set, world } = tried;
  if (set.hosts.length === 0 || invocation.inProcess) return [];
  const { names, call } = run;
  const connections = connectionsOf(names, call, world);
  if (connections) return connections.flatMap(({ host, port = 0 }) => connectionFindings(host, port, tried));
  // A wrapper's words are judged as the command that it starts, and an interpreter's as its script.
  const isWrapper = invocation.role !== 'script' && invocation.children.some(({ elsewhere }) => !elsewhere);
  if (isWrapper || runsNoArgument(run) || names.some((name) => ACCOUNTED_FOR.test(name) || isInterpreter(name)))
    return [];
  const given = call.args.filter((word, at) => !isProse(word, call.args[at - 1]));
  return hostsNamedIn([...given, ...Object.values(invocation.env)].map(textIn), call.program || 'it', tried);
}
