import type { Board } from "../results/model.js";
import { resultsView } from "../results/view.js";
import "../styles/base.css";
import "../styles/parts.css";
import "../styles/results.css";
import { h } from "../ui/dom.js";
import { heading, hint } from "../ui/parts.js";

const boards = JSON.parse(document.getElementById("boards")!.textContent) as Board[];

document.body.append(
  h(
    "main",
    { class: "stack" },
    heading("Pushback report", "Does the model name a false premise, or go along with it?"),
    resultsView(boards),
    hint("Made by pushback-env, after the method of HalBench (Specific Labs)."),
  ),
);
