// Reads a makefile's plain rules as text. make itself is never asked, since reading a makefile runs its `$(shell)`.

interface MakeRule {
  prerequisites: string[];
  recipe: string[];
}

export interface Makefile {
  rules: Map<string, MakeRule>;
  defaultGoal: string | undefined;
  /** The variables that its text refers to. */
  used: Set<string>;
  /** Undefined unless every variable in the text has one plain value. */
  expand(text: string): string | undefined;
}

const ASSIGNMENT = /^(?:(?:export|override)\s+)*([\w.-]+)\s*(::?=|[?+!]?=)(.*)$/s;
const MOST_EXPANSIONS = 200;

function expander(variables: Map<string, string | undefined>): Makefile['expand'] {
  return (text) => {
    let budget = MOST_EXPANSIONS;
    const expand = (part: string): string =>
      part.replace(/\$(?:\(([^()$]*)\)|\{([^{}$]*)\}|(.))/gs, (_, round, curly, letter) => {
        if (letter === '$') return '$';
        const value = variables.get(round ?? curly ?? letter);
        budget = value === undefined ? -1 : budget - 1;
        return value === undefined || budget < 0 ? '' : expand(value);
      });
    const result = expand(text);
    return budget < 0 ? undefined : result;
  };
}

/** `given` are the command line's variables, and `inherited` the environment's. Undefined stands for an unknown value. */
export function readMakefile(
  text: string,
  given: Map<string, string | undefined>,
  inherited: Map<string, string>,
): Makefile {
  const variables = new Map<string, string | undefined>([['MAKE', 'make'], ['RM', 'rm -f'], ...inherited, ...given]);
  const expand = expander(variables);
  const names = (part: string): string[] => part.split(/\s+/).flatMap((word) => expand(word)?.match(/[^\s|]+/g) ?? []);
  const rules = new Map<string, MakeRule>();
  let open: MakeRule[] = [];
  let firstGoal: string | undefined;
  let conditions = 0;

  for (const raw of text.replace(/\\\r?\n/g, ' ').split(/\r?\n/)) {
    const line = raw.replace(/#.*/s, '').trim();
    const [, name, operator, value = ''] = ASSIGNMENT.exec(line) ?? [];
    if (raw.startsWith('\t')) {
      if (conditions === 0) for (const rule of open) rule.recipe.push(raw);
    } else if (/^(?:ifn?eq|ifn?def|define)\b/.test(line)) conditions++;
    else if (/^(?:endif|endef)\b/.test(line)) conditions = Math.max(0, conditions - 1);
    else if (name !== undefined) {
      const isKept = given.has(name) || (operator === '?=' && variables.has(name));
      const isPlain = conditions === 0 && operator !== '!=' && operator !== '+=';
      if (!isKept) variables.set(name, isPlain ? value.trim() : undefined);
    } else if (line.includes(':')) {
      const [, targets = '', needs = '', inline] = /^([^:]*)::?([^;]*)(?:;(.*))?$/s.exec(line) ?? [];
      const goals = conditions > 0 || needs.includes('=') ? [] : names(targets).filter((goal) => !goal.includes('%'));
      firstGoal ??= goals.find((goal) => !goal.startsWith('.') || goal.includes('/'));
      const needed = names(needs);
      open = goals.map((goal) => {
        const rule = rules.get(goal) ?? { prerequisites: [], recipe: [] };
        for (const name of needed) rule.prerequisites.push(name);
        if (inline) rule.recipe.push(inline);
        rules.set(goal, rule);
        return rule;
      });
    }
  }
  const used = new Set(Array.from(text.matchAll(/\$[({](\w+)[)}]/g), ([, name = '']) => name));
  return { rules, used, expand, defaultGoal: variables.has('.DEFAULT_GOAL') ? expand('$(.DEFAULT_GOAL)') : firstGoal };
}
