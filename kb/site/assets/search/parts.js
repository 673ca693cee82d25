// The index that kb/site/search_index.py writes, and describes. Each file is fetched when needed.
async function fetched(path, options) {
  const response = await fetch(new URL(path, import.meta.url), options);
  if (!response.ok) throw new Error(`${response.status} for ${response.url}`);
  return response.json();
}

export async function open() {
  const contents = await fetched("index.json", { cache: "no-cache" });
  const files = new Map();
  const file = (name) => {
    if (!files.has(name)) files.set(name, fetched(`${contents.folder}/${name}.json`));
    return files.get(name);
  };
  const partOf = (term) => Math.max(contents.parts.findLastIndex((first) => first <= term), 0);
  const part = async (number) => new Map(await file(`terms/${number}`));

  return {
    ...contents,

    async page(number) {
      const pages = await file(`pages/${Math.floor(number / contents.pagesInAFile)}`);
      const [url, title, type, sections] = pages[number % contents.pagesInAFile];
      return { url, title, type, sections };
    },

    // For each page that holds the term: how often it counts, and where it stands.
    async holders(term) {
      const postings = (await part(partOf(term))).get(term) ?? [];
      return new Map(postings.map(([page, count, ...places]) => [page, { count, places }]));
    },

    // The terms that start like this, the commonest first. Two parts hold plenty.
    async completions(start) {
      const first = partOf(start);
      const numbers = contents.parts[first + 1]?.startsWith(start) ? [first, first + 1] : [first];
      return (await Promise.all(numbers.map(part)))
        .flatMap((terms) => [...terms])
        .filter(([term]) => term.startsWith(start) && !term.includes(":"))
        .sort(([, a], [, b]) => b.length - a.length)
        .map(([term]) => term);
    },
  };
}
