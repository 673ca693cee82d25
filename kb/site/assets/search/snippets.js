// The place on a page that answers a query, as kb/search/snippets.py chooses it.
import { WORD, wordTerms } from "./terms.js";

const LENGTH = 200;
const LEAD = 60;
const SECTION_WEIGHT = 2;
const HEADING_WEIGHT = 0.6;

// Gives the section's anchor and heading, and its best line in pieces: every second one matches.
export function best(sections, rarities) {
  const known = new Map();
  const termsOf = (word) => {
    if (!known.has(word)) {
      const { parts, wholes } = wordTerms(word.normalize("NFKC"));
      known.set(word, [...parts, ...wholes].filter((term) => rarities.has(term)));
    }
    return known.get(word);
  };
  const weight = (terms) => [...new Set(terms)].reduce((sum, term) => sum + rarities.get(term), 0);

  let chosen = { most: 0, anchor: "", heading: "", line: sections.flatMap(([, , lines]) => lines)[0] ?? "" };
  for (const [anchor, heading, lines] of rarities.size ? sections : []) {
    const held = [heading, ...lines].map((line) => (line.match(WORD) ?? []).flatMap(termsOf));
    const around = SECTION_WEIGHT * weight(held.flat());
    held.forEach((terms, at) => {
      const most = around + weight(terms) * (at ? 1 : HEADING_WEIGHT);
      const line = lines[Math.max(at - 1, 0)] ?? "";
      if (terms.length && most > chosen.most) chosen = { most, anchor, heading, line };
    });
  }
  const marks = [...chosen.line.matchAll(WORD)].flatMap((match) => marksIn(match, termsOf(match[0])));
  const rarest = marks.reduce((a, b) => (weight(b.terms) > weight(a.terms) ? b : a), marks[0]);
  return { ...chosen, pieces: pieces(chosen.line, marks, rarest?.from ?? 0) };
}

// A word is marked whole, but in a script without spaces only the letters that were asked for.
function marksIn({ 0: word, index }, terms) {
  if (!terms.length) return [];
  if (!/^[\u0e00-\u0e7f\u3040-\ufaff]/.test(word)) return [{ from: index, to: index + word.length, terms }];
  return [...word].flatMap((_, at) => {
    const term = terms.find((found) => word.startsWith(found, at));
    return term ? [{ from: index + at, to: index + at + term.length, terms }] : [];
  });
}

function pieces(line, marks, centre) {
  let at = line.length > LENGTH ? Math.max(centre - LEAD, 0) : 0;
  if (at) at += line.slice(at, centre).indexOf(" ") + 1;
  const [opening, end, found] = [at ? "…" : "", at + LENGTH, []];
  for (const { from, to } of marks) {
    if (to <= at || to > end) continue;
    found.push(line.slice(at, Math.max(from, at)), line.slice(Math.max(from, at), to));
    at = to;
  }
  found.push(line.slice(at, end) + (end < line.length ? "…" : ""));
  found[0] = opening + found[0];
  return found;
}
