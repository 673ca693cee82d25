// What people type or paste, as kb/search/query.py reads it. A test holds the two together.
import { analyse, words, wordTerms } from "./terms.js";

const FILTER = /(?<!\S)(tag|type|branch):(?:"([^"]+)"|([^\s"]+))/gi;
const PHRASE = /["“]([^"“”]+)["”]/g;
const WORDS_OF_A_MESSAGE = 3;
const MOST_TERMS = 120;
const MOST_FILTERS = 10;

const distinct = (items) => [...new Set(items)];

function contentTerms(text, stopTerms) {
  const all = words(text).map(wordTerms).flatMap(({ parts, wholes }) => [...parts, ...wholes.filter((whole) => [...whole].length > 1)]);
  return distinct(all).filter((term) => !stopTerms.includes(term));
}

const filterOf = ([, field, quoted, bare]) => [field.toLowerCase(), quoted ?? bare];
export const lookalikes = (text) => text.match(FILTER) ?? [];

// What is meant as a filter, as it was typed. In a pasted error, `tag:latest` is only text.
export async function trueFilters(typed, stopTerms, isKnown, isSaid) {
  const isMessage = contentTerms(typed.replace(FILTER, " "), stopTerms).length >= WORDS_OF_A_MESSAGE;
  const found = [];
  for (const match of [...typed.matchAll(FILTER)].slice(0, MOST_FILTERS)) {
    const [before, after] = [typed.slice(0, match.index), typed.slice(match.index + match[0].length)]
      .map((text) => analyse(text.replace(FILTER, " ")).sequence);
    const own = analyse(match[0]).sequence;
    const isText = (await isKnown(filterOf(match)))
      ? (before.length && (await isSaid([before.at(-1), ...own]))) || (after.length && (await isSaid([...own, after[0]])))
      : (isMessage && before.length && (after.length || (await isSaid([before.at(-1), own[0]])))) || (await isSaid(own));
    if (!isText) found.push(match[0]);
  }
  return found;
}

// The query with this value as its only filter on the field. An empty value removes the filter.
export function withFilter(typed, meant, field, value) {
  const rest = typed.replace(FILTER, (filter, own) => (meant.includes(filter) && own.toLowerCase() === field ? "" : filter)).trim();
  const written = /\s/.test(value) ? `"${value}"` : value;
  return value ? `${rest} ${field}:${written}`.trim() : rest;
}

export function parse(typed, stopTerms, meant = lookalikes(typed)) {
  const filters = [...typed.matchAll(FILTER)].filter(([filter]) => meant.includes(filter)).map(filterOf);
  const text = typed.replace(FILTER, (filter) => (meant.includes(filter) ? " " : filter));
  const { sequence } = analyse(text);
  let terms = contentTerms(text, stopTerms);
  if (!terms.length) terms = distinct(sequence);
  if (terms.length > MOST_TERMS) terms.splice(MOST_TERMS / 2, terms.length - MOST_TERMS);
  const pairs = distinct(sequence.slice(1).map((term, at) => `${sequence[at]} ${term}`))
    .map((pair) => pair.split(" "))
    .filter((pair) => pair.every((term) => terms.includes(term)))
    .slice(0, 2 * MOST_TERMS);
  // Quotes inside a pasted error message are not a demand for a phrase.
  const isMessage = contentTerms(text.replace(PHRASE, " "), stopTerms).length >= WORDS_OF_A_MESSAGE;
  const phrases = [...(isMessage ? [] : text.matchAll(PHRASE))]
    .map(([, phrase]) => analyse(phrase).sequence)
    .filter((phrase) => phrase.length)
    .slice(0, 10);
  return { text, terms, pairs, phrases, filters };
}
