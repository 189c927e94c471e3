// Has tree-sitter read an outline, checks its tree against the tokens, and turns it into statements.
import type { TreeCursor } from 'web-tree-sitter';
import type { Budget } from '../limits.ts';
import { loadedParser } from '../load.ts';
import { BadSyntax, type CaseItem, NOTHING, type Statement, type Token } from './nodes.ts';

interface Branch {
  type: string;
  /** The token that it starts with. */
  token: Token | undefined;
  children: Branch[];
}

const JOINING = new Set(['list', 'pipeline']);
const STATEMENT = /^(command|list|pipeline|subshell|(compound|if|while|for|case)_statement)$/;

/** Walks with a cursor and makes lists and pipelines flat, since a long one is as deep as it is long. */
function copyTree(cursor: TreeCursor, tokens: Map<number, Token>, budget: Budget): Branch {
  const root: Branch = { type: 'program', token: undefined, children: [] };
  const parents = [root];
  if (!cursor.gotoFirstChild()) return root;
  for (let parent = parents.at(-1); parent; parent = parents.at(-1)) {
    budget.check();
    const type = cursor.nodeType;
    const flat = JOINING.has(type) && JOINING.has(parent.type);
    const branch = flat ? parent : { type, token: tokens.get(cursor.startIndex), children: [] };
    if (!flat) parent.children.push(branch);
    if (type !== 'command' && cursor.gotoFirstChild()) parents.push(branch);
    else while (!cursor.gotoNextSibling() && parents.pop() && cursor.gotoParent());
  }
  return root;
}

class Builder {
  /** The commands that the tree has not accounted for yet. */
  readonly missing: Set<Token>;

  constructor(tokens: Token[]) {
    this.missing = new Set(tokens.filter((token) => token.statement));
  }

  sequence(branches: Branch[]): Statement {
    const items = branches.flatMap((branch, index): Statement[] => {
      if (!STATEMENT.test(branch.type)) return [];
      const body = this.chain(JOINING.has(branch.type) ? branch.children : [branch]);
      return [branches[index + 1]?.type === '&' ? { kind: 'background', body } : body];
    });
    return items.length === 1 && items[0] ? items[0] : { kind: 'sequence', items };
  }

  private chain(branches: Branch[]): Statement {
    const links: { operator: string; stages: Branch[] }[] = [{ operator: '', stages: [] }];
    for (const branch of branches) {
      if (branch.type === '&&' || branch.type === '||') links.push({ operator: branch.type, stages: [] });
      else if (branch.type !== '|') links.at(-1)?.stages.push(branch);
    }
    const [first, ...rest] = links.map(({ operator, stages }) => ({ operator, statement: this.pipeline(stages) }));
    return rest.length > 0 && first ? { kind: 'chain', first: first.statement, rest } : (first?.statement ?? NOTHING);
  }

  private pipeline(stages: Branch[]): Statement {
    const items = stages.map((stage): Statement => {
      const [name, body] = [stage.token?.defines, this.redirected(stage)];
      return name === undefined ? body : { kind: 'function', name, body };
    });
    const body: Statement = items.length === 1 && items[0] ? items[0] : { kind: 'pipeline', items };
    const { negated, coprocess } = stages[0]?.token ?? {};
    if (coprocess) return { kind: 'background', body: { kind: 'pipeline', items: [NOTHING, body] } };
    return negated ? { kind: 'not', body } : body;
  }

  private redirected(branch: Branch): Statement {
    const body = this.single(branch);
    let last = branch;
    for (let child = last.children.at(-1); child; child = last.children.at(-1)) last = child;
    if (!last.token?.redirects) return body;
    return { kind: 'redirected', body, redirects: last.token.redirects, span: last.token.span };
  }

  private single({ type, token, children }: Branch): Statement {
    if (token?.statement && this.missing.delete(token)) return token.statement;
    if (type === 'compound_statement') return this.sequence(children);
    if (type === 'subshell') return { kind: 'subshell', body: this.sequence(children) };
    if (type === 'if_statement') return this.conditional(children);

    if (token?.words?.[0]) return { kind: 'case', subject: token.words[0], items: this.items(children) };
    const body = this.sequence(children.at(-1)?.children ?? []);
    if (token?.header) return { kind: 'loop', header: token.header, body };
    return { kind: 'while', until: token?.outline === 'until', condition: this.sequence(children), body };
  }

  private conditional(children: Branch[]): Statement {
    const further = children.filter(({ type }) => type === 'elif_clause').map((clause) => clause.children);
    const clauses = [children, ...further].map((branches) => {
      const then = branches.findIndex(({ type }) => type === 'then');
      return { condition: this.sequence(branches.slice(0, then)), body: this.sequence(branches.slice(then)) };
    });
    const otherwise = this.sequence(children.find(({ type }) => type === 'else_clause')?.children ?? []);
    return { kind: 'if', clauses, otherwise };
  }

  private items(branches: Branch[]): CaseItem[] {
    return branches
      .filter(({ type }) => type === 'case_item')
      .map(({ token, children }) => ({
        patterns: token?.words ?? [],
        body: this.sequence(children),
        terminator: children.at(-1)?.token?.text ?? ';;',
      }));
  }
}

export function buildStatement(tokens: Token[], budget: Budget): Statement {
  const [first] = tokens;
  if (!first) return NOTHING;
  const byOffset = new Map<number, Token>();
  let outline = '';
  for (const token of tokens) {
    byOffset.set(outline.length, token);
    outline += `${token.outline} `;
  }
  const parser = loadedParser();
  const tree = parser.parse(`${outline}\n`, null, { progressCallback: () => budget.expired() });
  // A parse that was cut short would otherwise be resumed by the next one.
  if (!tree) parser.reset();
  const cursor = tree?.walk();
  try {
    budget.check();
    if (!cursor || tree?.rootNode.hasError)
      throw new BadSyntax('this command is incomplete or out of order', first.span);
    const builder = new Builder(tokens);
    const statement = builder.sequence(copyTree(cursor, byOffset, budget).children);
    for (const lost of builder.missing) throw new BadSyntax('this command has no place in the syntax tree', lost.span);
    return statement;
  } finally {
    cursor?.delete();
    tree?.delete();
  }
}
