/** The run that this tab is making, for any page that would cut it short. */
export const underWay: { run?: { stop: AbortController; drop: AbortController } } = {};
