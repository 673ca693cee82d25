// Porter's stemming algorithm, in the variant that kb/search/terms.py uses. It takes a word in lower case.
const pairs = (text) => new Map(text.trim().split(/\s+/).map((pair) => pair.split(">")));
const DOUBLE_ENDINGS = pairs(`
  ational>ate tional>tion enci>ence anci>ance izer>ize bli>ble alli>al entli>ent eli>e ousli>ous
  ization>ize ation>ate ator>ate alism>al iveness>ive fulness>ful ousness>ous aliti>al iviti>ive
  biliti>ble logi>log`);
const DERIVED_ENDINGS = pairs("icate>ic ative> alize>al iciti>ic ical>ic ful> ness>");
const LAST_ENDINGS = pairs(`
  al> ance> ence> er> ic> able> ible> ant> ement> ment> ent> ou> ism> ate> iti> ous> ive> ize>
  sion>s tion>t`);

// Porter's measure of a stem: how often vowels are followed by consonants.
const measure = (stem) =>
  stem.match(/^[^aeiouy]*((?:[aeiou]+[^aeiouy]+)*)/)[1].match(/[aeiou]+/g)?.length ?? 0;
const hasOneSyllable = (stem) => /^[^aeiouy]*[aeiou]+[^aeiouy]+[aeiou]*$/.test(stem);
const hasVowel = (stem) => /[aeiouy]/.test(stem);
const isShort = (stem) => /^[^aeiouy]+[aeiouy][^aeiouwxy]$/.test(stem);

function withoutInflection(word) {
  word = word.replace(/(?<=.[aeiouy])([^aeiouylsz])\1(?:ed|ing)s?$/, "$1");
  word = word.replace(/(at|bl|iz)(?:ed|ing)s?$/, "$1e");
  word = word.replace(/(ss|i)es$|([^s])s$/, "$1$2");
  if (word.endsWith("eed")) return measure(word.slice(0, -3)) ? word.slice(0, -1) : word;
  const stem = word.replace(/(ed|ing)$/, "");
  if (stem === word || !hasVowel(stem)) return word;
  return isShort(stem) ? `${stem}e` : stem;
}

// Replaces the longest of the endings, if enough of the word is left.
function replaced(word, endings, least) {
  for (let at = 1; at < word.length; at++) {
    const [stem, ending] = [word.slice(0, at), endings.get(word.slice(at))];
    if (ending === undefined) continue;
    return measure(endings === LAST_ENDINGS ? stem + ending : stem) >= least ? stem + ending : word;
  }
  return word;
}

export function stem(typed) {
  let word = withoutInflection(typed.replace(/^y/, "Y")); // a y at the start is a consonant
  if (word.endsWith("y") && hasVowel(word.slice(0, -1))) word = `${word.slice(0, -1)}i`;
  word = replaced(word, DOUBLE_ENDINGS, 1);
  word = replaced(word, DERIVED_ENDINGS, 1);
  word = replaced(word, LAST_ENDINGS, 2);
  const rest = word.slice(0, -1);
  if (word.endsWith("e") && (measure(rest) > 1 || (hasOneSyllable(rest) && !isShort(rest)))) word = rest;
  if (word.endsWith("ll") && measure(word) > 1) word = word.slice(0, -1);
  return word.toLowerCase();
}
