// English stems by the rules of Snowball 3.1, for a word of three or more letters in lower case.
// A test holds them equal to PyStemmer's. While a word is worked on, Y is a y that is a consonant.
const table = (text) => new Map(text.trim().split(/\s+/).map((pair) => pair.split(">")));
const IRREGULAR = table(`
  skis>ski skies>sky idly>idl gently>gentl ugly>ugli early>earli only>onli singly>singl
  sky>sky news>news howe>howe atlas>atlas cosmos>cosmos bias>bias andes>andes`);
const DOUBLE_ENDINGS = table(`
  tional>tion enci>ence anci>ance abli>able entli>ent izer>ize ization>ize ational>ate ation>ate
  ator>ate alism>al aliti>al alli>al fulness>ful ousli>ous ousness>ous iveness>ive iviti>ive
  biliti>ble bli>ble ogist>og ogi>og fulli>ful lessli>less li>`);
const DERIVED_ENDINGS = table("tional>tion ational>ate alize>al icate>ic iciti>ic ical>ic ful> ness> ative>");
const LAST_ENDINGS = table("al> ance> ence> er> ic> able> ible> ant> ement> ment> ent> ism> ate> iti> ous> ive> ize> ion>");
// Endings that count only after certain letters.
const ONLY_AFTER = new Map([["ogi", /l$/], ["li", /[cdeghkmnrt]$/], ["ion", /[st]$/]]);

const PREFIX = /^(?:arsen|commun|emerg|gener|inter|later|organ|past|univers)/;
const SYLLABLE = /^.*?[aeiouy][^aeiouy]/;
const SHORT_SYLLABLE = /(?:[^aeiouy][aeiouy][^aeiouywxY]|^[aeiouy][^aeiouy]|past)$/;
const VOWEL = /[aeiouy]/;

function withoutPlural(word) {
  if (word.endsWith("sses")) return word.slice(0, -2);
  if (/ie[ds]$/.test(word)) return word.slice(0, word.length > 4 ? -2 : -1);
  return /[aeiouy].*[^us]s$/.test(word) ? word.slice(0, -1) : word;
}

function withoutTense(word, first) {
  const [, rest, ending] = word.match(/^(.*?)(eed|ed|ing)(?:ly)?$/) ?? [];
  if (ending === "eed") return rest.length >= first && !/^(?:proc|exc|succ)$/.test(rest) ? `${rest}ee` : word;
  if (/^[^aeiouy]ying$/.test(word)) return `${word[0]}ie`;
  if (!ending || !VOWEL.test(rest) || /^(?:inn|out|cann|herr|earr|even)ing$/.test(word)) return word;
  if (/(?:at|bl|iz)$/.test(rest)) return `${rest}e`;
  if (/([bdfgmnprt])\1$/.test(rest)) return /^[aeo]..$/.test(rest) ? rest : rest.slice(0, -1);
  return rest.length === first && SHORT_SYLLABLE.test(rest) ? `${rest}e` : rest;
}

// Replaces the longest of the endings, if it starts no earlier than `earliest(ending)`.
function replaced(word, endings, earliest) {
  for (let at = 0; at < word.length; at++) {
    const [rest, ending] = [word.slice(0, at), word.slice(at)];
    if (!endings.has(ending)) continue;
    const holds = at >= earliest(ending) && (ONLY_AFTER.get(ending)?.test(rest) ?? true);
    return holds ? rest + endings.get(ending) : word;
  }
  return word;
}

export function stem(typed) {
  if (IRREGULAR.has(typed)) return IRREGULAR.get(typed);
  let word = typed.replace(/(^|[aeiouy])y/g, "$1Y");
  // Where the first and the second syllable end. Most endings must lie beyond one of them.
  const first = (word.match(PREFIX) ?? word.match(SYLLABLE) ?? [word])[0].length;
  const second = first + (word.slice(first).match(SYLLABLE) ?? [word])[0].length;
  word = withoutTense(withoutPlural(word), first).replace(/(?<=.[^aeiouy])[yY]$/, "i");
  word = replaced(word, DOUBLE_ENDINGS, () => first);
  word = replaced(word, DERIVED_ENDINGS, (ending) => (ending === "ative" ? second : first));
  word = replaced(word, LAST_ENDINGS, () => second);
  const rest = word.slice(0, -1);
  const isSilent = word.endsWith("e") && rest.length >= first && !SHORT_SYLLABLE.test(rest);
  return (isSilent || (/(?:e|ll)$/.test(word) && rest.length >= second) ? rest : word).toLowerCase();
}
