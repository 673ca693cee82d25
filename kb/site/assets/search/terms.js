// Text to search terms, as kb/text/terms.py makes them. A test holds the two together.
import { stem } from "./stem.js";

const CJK = "[\u3005\u3040-\u30fa\u30fc-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\u0e00-\u0e7f]";
const LETTER = "[\\p{L}\\p{N}_]";
export const WORD = new RegExp(
  `${CJK}{1,200}|(?:(?!${CJK})${LETTER}|[\u0300-\u036f\u0900-\u0dff]){1,200}` +
    `(?:\\+\\+(?!\\+)|(?<=(?<!${LETTER})[cCfF])#)?`,
  "gu",
);
const IS_CJK = new RegExp(`^${CJK}`);
const HUMP = /_+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/;
const HASH = /^(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{7,64}$/i;
const SHORTEST_HASH = 7;
const UNACCENTED = { ø: "o", ł: "l", đ: "d", æ: "ae", œ: "oe", ı: "i" };

export function plain(word) {
  // JavaScript has no case folding, but there and back again comes to the same.
  const folded = word.toLowerCase().toUpperCase().toLowerCase().replaceAll("ς", "σ");
  const bare = folded.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").normalize("NFC");
  return bare.replace(/[øłđæœı]/g, (letter) => UNACCENTED[letter]);
}

function stemmed(word) {
  const bare = plain(word);
  return /^[a-z]{3,39}$/.test(bare) ? stem(bare) : bare;
}

// The parts of one word, and its other forms: an identifier unsplit, or single CJK letters.
export function wordTerms(word) {
  if (IS_CJK.test(word)) {
    const letters = [...word];
    const parts = letters.slice(1).map((letter, at) => letters[at] + letter);
    return parts.length ? { parts, wholes: letters } : { parts: letters, wholes: [] };
  }
  if (HASH.test(word)) {
    return { parts: [word.toLowerCase()], wholes: word.length > SHORTEST_HASH ? [stemmed(word.slice(0, SHORTEST_HASH))] : [] };
  }
  const pieces = word.split(HUMP).filter(Boolean);
  const wholes = pieces.length > 1 ? [stemmed(pieces.join(""))] : [];
  return { parts: pieces.map(stemmed).filter(Boolean), wholes };
}

export const rarity = (holders, total) => Math.log((total + 1) / (holders + 0.5));

export const words = (text) => text.normalize("NFKC").match(WORD) ?? [];

export function analyse(text) {
  const found = words(text).map(wordTerms);
  return {
    sequence: found.flatMap(({ parts }) => parts),
    wholes: found.flatMap(({ wholes }) => wholes),
  };
}
