import { afterEach } from "vitest";
import "./results/files.js";
import "./results/exploring.js";
import "./results/review.js";
import "./results/report.js";
import { site } from "./site.js";

afterEach(() => site.leave());
