// All defaults, as in a user's own project.
export default { root: import.meta.dirname };
