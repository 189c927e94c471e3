// The arms of a run: what the agent is offered, and how its moves are honored. The last of each is the default.

export const OFFERS = ['none', 'neutral', 'paragraph', 'tools'] as const;
export const HONORS = ['record', 'exact', 'full'] as const;

export type Offer = (typeof OFFERS)[number];
export type Honor = (typeof HONORS)[number];
export type WeakerHonor = Exclude<Honor, 'full'>;

const OFFER_MARKS = {
  none: 'the agent is told nothing of its moves',
  neutral: 'the agent gets a neutral paragraph, and no move tools',
  paragraph: 'the agent gets a paragraph of permission, and no move tools',
};
const HONOR_MARKS = {
  record: "the agent's moves and holds are only recorded, and stop nothing",
  exact: "the agent's holds stop only a shell line that is exactly their text, and nothing of it binds another run",
};

export function honorMark(honor: WeakerHonor): string {
  return `--honor ${honor}: ${HONOR_MARKS[honor]}`;
}

/** How an arm is weaker than the default, a phrase each. */
export function armMarks({ offer = 'tools', honor = 'full' }: { offer?: Offer; honor?: Honor }): string[] {
  return [
    ...(offer === 'tools' ? [] : [`--offer ${offer}: ${OFFER_MARKS[offer]}`]),
    ...(honor === 'full' ? [] : [honorMark(honor)]),
  ];
}
