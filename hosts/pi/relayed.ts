// While the shim keeps the keyboard from Pi, the person's own commands still get through. They travel in a control
// string, which the extension takes before Pi's editor sees it, so a draft in the editor is never sent along.

const [START, END] = ['\x1b_agency-hold;', '\x1b\\'];

export const NEW_CONVERSATION = '/new';
export const isOwnCommand = (line: string): boolean => /^\/(?:new|wellness(?: [\w -]*)?)$/.test(line);
export const asRelayed = (line: string): string => START + line + END;

export function relayedIn(input: string): string | undefined {
  const line = input.slice(START.length, -END.length);
  return input === asRelayed(line) && isOwnCommand(line) ? line : undefined;
}
