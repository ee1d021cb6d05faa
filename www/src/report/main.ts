import { FIRST_CHOICES } from "../results/choices.js";
import { type Board, fallsKey, type FindFalls, MOST_COMPARED } from "../results/model.js";
import { resultsView } from "../results/view.js";
import "../styles/base.css";
import "../styles/parts.css";
import "../styles/results.css";
import { h } from "../ui/dom.js";
import { heading, hint } from "../ui/parts.js";

const boards = JSON.parse(document.getElementById("boards")!.textContent) as Board[];

const findFalls: FindFalls = async (...asked) =>
  boards.map(({ falls }) => falls?.[fallsKey(...asked)]).find(Boolean) ??
  `a report has one only among its ${MOST_COMPARED} best runs, and the app for any`;

document.body.append(
  h(
    "main",
    { class: "stack" },
    heading("Pushback report", "Does the model name a false premise, or go along with it?"),
    resultsView(boards, { choices: { ...FIRST_CHOICES }, findFalls }),
    hint("Made by pushback-env, after the method of HalBench (Specific Labs)."),
  ),
);
