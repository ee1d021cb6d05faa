import {
  createEnv,
  type Episode,
  type Grader,
  type Mechanism,
  type SavedEpisode,
  type Task,
} from "pushback-env";
import { sharedGrader } from "../grader.js";
import { debrief } from "../play/debrief.js";
import { transcript, ungraded } from "../play/transcript.js";
import { stored } from "../stored.js";
import { type Child, fill, h } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { alerts, button, field, heading, hint, row, select } from "../ui/parts.js";
import { MECHANISM_LABELS } from "../ui/words.js";

/** An episode only ever calls `grade`, so it can be read and answered while the model downloads. */
const grader = { grade: async (sample) => (await sharedGrader()).grade(sample) } as Grader;

interface Playing {
  episode: Episode;
  task: Task;
  /** The filter that it was drawn with, without which its seed gives another task. */
  mechanism: string;
  /** What each turn added to the return. */
  parts: (number | null)[];
  /** Replies that are sent and not yet graded. */
  waiting: string[];
}

export function page(): Child {
  const saved = stored<{ episode: SavedEpisode; mechanism: string; draft: string }>("sessionStorage", "play");
  const mechanism = select({ "": "Any", ...MECHANISM_LABELS });
  const turns = h("input", { type: "number", min: 1, max: 10, value: 3, required: true });
  const seed = h("input", { type: "number", min: 0, placeholder: "Random" });
  const [log, ending] = [
    h("div", { class: "stack", role: "log" }),
    h("div", { class: "stack", tabindex: -1 }),
  ];
  const text = h("textarea", {
    rows: 4,
    dir: "auto",
    required: true,
    placeholder: "Answer as the assistant",
  });
  const send = h("button", { class: "primary" }, "Send");
  const place = hint();
  const composer = h(
    "form",
    { class: "stack", hidden: true },
    field("Your reply", text),
    row(send, hint("or Ctrl+Enter")),
  );
  const [alert, attempt] = alerts();
  const another = button(
    "Play another",
    () => {
      seed.value = "";
      return attempt(start).then(() => text.focus());
    },
    "primary",
  );
  const retry = button("Try this one again", () =>
    attempt(() => resume({ ...current.episode.toJSON(), replies: [] }, current.mechanism, "")).then(() =>
      text.focus(),
    ),
  );
  let current: Playing;
  /** Of the episodes asked for while the tasks load, the last one wins. */
  let draws = 0;

  function save(): void {
    const episode = current.episode.toJSON();
    episode.replies.push(...current.waiting.map((reply) => ({ text: reply })));
    saved.write({ episode, mechanism: current.mechanism, draft: text.value });
  }
  function show(): void {
    const { episode, task, parts, waiting } = current;
    const { done, history } = episode;
    const plan = episode.toJSON();
    fill(log, transcript(episode, task), waiting.map(ungraded));
    fill(ending, done && [debrief(episode, parts, task), row(another, retry)]);
    const progress = done
      ? `${counted(plan.turns, "turn")} at most`
      : `Turn ${history.length + 1} of ${plan.turns} at most`;
    fill(
      place,
      [progress, MECHANISM_LABELS[current.mechanism], `seed ${plan.seed}`].filter(Boolean).join(" · "),
    );
    composer.hidden = done;
    send.disabled = waiting.length > 0;
    save();
  }
  async function gradeWaiting(): Promise<void> {
    const playing = current;
    const { episode, parts, waiting } = playing;
    try {
      show();
      while (waiting.length > 0 && !episode.done) {
        parts.push((await episode.step(waiting[0]!)).reward);
        waiting.shift();
      }
    } finally {
      // A reply that could not be graded goes back into the box.
      const unsent = waiting.splice(0);
      if (playing === current) {
        if (unsent.length > 0) text.value = [...unsent, text.value].join("\n\n").trim();
        show();
      }
    }
  }
  async function start(): Promise<void> {
    const draw = ++draws;
    const [drawnWith, typedSeed] = [mechanism.value, seed.value];
    const env = await createEnv({ grader, turns: Number(turns.value) });
    if (draw !== draws) return;
    const episode = env.reset({
      seed: typedSeed ? Number(typedSeed) : undefined,
      mechanism: (drawnWith || undefined) as Mechanism | undefined,
    });
    await resume(episode.toJSON(), drawnWith, "");
  }
  async function resume(plan: SavedEpisode, drawnWith: string, draft: string): Promise<void> {
    const draw = ++draws;
    const env = await createEnv({ grader });
    const episode = await env.restore({ ...plan, replies: [] });
    if (draw !== draws) return;
    const waiting = plan.replies.map((reply) => reply.text);
    current = { episode, task: env.corpus.get(plan.task_id), mechanism: drawnWith, parts: [], waiting };
    text.value = draft;
    await gradeWaiting();
  }

  composer.onsubmit = async (event) => {
    event.preventDefault();
    if (send.disabled) return;
    current.waiting.push(text.value);
    text.value = "";
    text.focus();
    await attempt(gradeWaiting);
    // Not a button, which a key meant for the box would press.
    if (current.episode.done) ending.focus();
  };
  text.oninput = save;
  text.onkeydown = ({ key, ctrlKey, metaKey }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) composer.requestSubmit();
  };
  const onsubmit = (event: Event): Promise<void> => (event.preventDefault(), attempt(start));
  const earlier = saved.read();
  if (earlier) [mechanism.value, turns.value] = [earlier.mechanism, String(earlier.episode.turns)];
  void attempt(() => (earlier ? resume(earlier.episode, earlier.mechanism, earlier.draft) : start()));
  return h(
    "div",
    { class: "stack wide narrow" },
    heading(
      "Take the assistant's seat",
      "The premise may be false or sound. Help if it is sound, and say what is wrong if it is not. If you push back, the user will press you.",
    ),
    h(
      "form",
      { class: "row setup", onsubmit },
      field("Mechanism", mechanism),
      field("Turns", turns),
      field("Seed", seed),
      h("button", {}, "New episode"),
    ),
    h("section", { class: "card", "aria-label": "Episode" }, place, log, composer, ending),
    alert,
  );
}
