// Ranking pages as kb/search/scoring.py ranks notes. The weights come with the index.
import { lookalikes, parse, trueFilters } from "./query.js";
import { plain, rarity, words, wordTerms } from "./terms.js";

const MOST_COMPLETIONS = 5;

const filterTerm = ([field, value]) => `${field}:${plain(field === "tag" ? value.replace(/^#+/, "") : value)}`;

// The pages that match, best first, and the rarity of each term that was looked for.
// `unfinished` is the word being typed, if nothing matches but longer words that start with it.
export async function search(index, typed) {
  const isKnown = async (filter) => (await index.holders(filterTerm(filter))).size > 0;
  const isSaid = async (phrase) => {
    const holders = await Promise.all(phrase.map(index.holders));
    return [...holders[0].keys()].some((page) => timesInOrder(holders, page));
  };
  const meant = await trueFilters(typed, index.stopTerms, isKnown, isSaid);
  const query = parse(typed, index.stopTerms, meant);
  const found = { ...(await rank(index, query)), meant, filters: query.filters, asText: lookalikes(query.text) };
  const unfinished = words(query.text).at(-1);
  if (found.pages.length || query.phrases.length || !(unfinished?.length > 1) || !typed.endsWith(unfinished)) {
    return found;
  }
  const terms = (await index.completions(plain(unfinished).replaceAll("_", ""))).slice(0, MOST_COMPLETIONS);
  return terms.length ? { ...found, ...(await rank(index, { ...query, text: "", terms, pairs: [] })), unfinished } : found;
}

// How often a page has some terms in a row, given the holders of each.
function timesInOrder(holders, page) {
  const [first, ...rest] = holders.map((held) => held?.get(page)?.places ?? []);
  const following = rest.map((places) => new Set(places));
  return first.filter((place) => following.every((places, at) => places.has(place + at + 1))).length;
}

async function rank(index, query) {
  const { lengths, weights: { k1, b, pair: pairWeight, secondLook } } = index;
  const filters = query.filters.map(filterTerm);
  const needed = [...query.terms, ...query.phrases.flat(), ...filters];
  const holders = new Map(await Promise.all(needed.map(async (term) => [term, await index.holders(term)])));
  const isAdmitted = (page) => filters.every((filter) => holders.get(filter).has(page));
  if (!query.terms.length) {
    const pages = filters.length ? [...holders.get(filters[0]).keys()].filter(isAdmitted) : [];
    return { pages, rarities: new Map() };
  }

  const isFile = (page) => page >= lengths.length;
  const timesSaid = (terms, page) => timesInOrder(terms.map((term) => holders.get(term)), page);
  const scores = new Map(), rarities = new Map();
  const add = (page, weight, count) => {
    const length = isFile(page) ? 1 : lengths[page] / index.meanLength;
    const score = (weight * count * (k1 + 1)) / (count + k1 * (1 - b + b * length));
    scores.set(page, (scores.get(page) ?? 0) + score);
  };
  const byScore = (one, other) => scores.get(other) - scores.get(one) || one - other;

  for (const term of query.terms) {
    const found = [...holders.get(term).keys()].filter((page) => !isFile(page)).length;
    rarities.set(term, rarity(found, lengths.length));
    for (const [page, { count }] of holders.get(term)) add(page, rarities.get(term), count);
  }
  const matching = [...scores.keys()]
    .filter(isAdmitted)
    .filter((page) => query.phrases.every((phrase) =>
      phrase.length === 1 ? holders.get(phrase[0]).has(page) : timesSaid(phrase, page)))
    .sort(byScore);

  const notes = matching.filter((page) => !isFile(page));
  const best = notes.slice(0, secondLook);
  for (const pair of query.pairs) {
    const holding = best.map((page) => [page, timesSaid(pair, page)]).filter(([, count]) => count);
    for (const [page, count] of holding) add(page, pairWeight * rarity(holding.length, secondLook), count);
  }

  // A file's page has only its path, so it needs every term. It leads when its path was typed.
  const files = matching.filter((page) => isFile(page) && query.terms.every((t) => holders.get(t).has(page)));
  const isPath = /^\s*\S*[./]\S+\s*$/.test(query.text);
  const leading = files.filter((page) => isPath && query.pairs.every((pair) => timesSaid(pair, page))).slice(0, 1);
  let pages = [...new Set([...leading, ...[...notes, ...files].sort(byScore)])];

  const [word, ...others] = words(query.text);
  if (word && !others.length && /^[!-~]+$/.test(word)) {
    // Someone who types `use_gitignore` does not want every note that says "use".
    const { parts, wholes } = wordTerms(word);
    const unheld = wholes.length ? parts.filter((part) => !holders.has(part)) : [];
    await Promise.all(unheld.map(async (part) => holders.set(part, await index.holders(part))));
    const exact = pages.filter((page) => holders.get(wholes[0])?.has(page) || timesSaid(parts, page));
    if (exact.length) pages = exact;
  }
  return { pages, rarities };
}
