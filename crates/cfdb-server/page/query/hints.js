// Errors and warnings as notes, in which a suggested name can be clicked to take it.

import { button, note, typed } from "../dom.js";
import { placeLink } from "../source.js";
import * as editor from "./editor.js";
import * as fields from "./fields.js";

/** @import { Fault, Place, Warning } from "../api.js" */
/** @import { Child } from "../dom.js" */

/** A name after "did you mean" or "write", or one on an indented line of a list. */
const SUGGESTED = /(?<=(?:did you mean|write|` or) `)[^` ]+(?=`)|(?<=\n {2})(?!and \d+ more).+/g;
const PLACE = /^(\S[^:\n]*):(\d+)(?::(\d+))?: /;

/**
 * @param {Fault} fault
 * @param {string} file What messages call the query.
 */
export function faultNote({ message, hint, place }, file) {
  const advice = hint.replace(/^pass --param (\w+)=…/, "fill in the field `$1`");
  return note("error", message, ...withChoices(advice, message, place?.file === file ? place : undefined));
}

/**
 * @param {Warning} warning
 * @param {string} file What messages call the query.
 */
export function warningNote({ code, message }, file) {
  const place = placeOf(message);
  const title = code.replaceAll("_", " ");
  if (place && place.file !== file) return note("warning", title, placeLink(place), message.replace(PLACE, ": "));
  return note("warning", title, ...withChoices(message, message, place));
}

/**
 * A warning starts with its place, if it has one.
 * @param {string} message
 * @returns {Place | undefined}
 */
export function placeOf(message) {
  const [, file, line, col = 0] = PLACE.exec(message) ?? [];
  return file ? { file, line: Number(line), col: Number(col) } : undefined;
}

/**
 * @param {string} hint
 * @param {string} message It quotes the wrong name.
 * @param {Place} [place] In the query.
 * @returns {Child[]}
 */
function withChoices(hint, message, place) {
  const quoted = [...message.matchAll(/`([^`]+)`|'([^']+)'/g)].map(([, code, string]) => code ?? string ?? "");
  const correct = (place && editor.corrector(place, quoted)) ?? fields.corrector(quoted);
  if (!correct) return [hint];
  const names = hint.match(SUGGESTED) ?? [];
  /** @param {string} name */
  const take = (name) => {
    correct(name);
    typed("console", HTMLFormElement).requestSubmit();
  };
  return hint.split(SUGGESTED).flatMap((text, index) => {
    const name = names[index];
    return [text, name && button("link choice", () => take(name), name)];
  });
}
