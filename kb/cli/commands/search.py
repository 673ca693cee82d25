import click

from kb.cli import options, output, values


# A pasted error line may start with a dash.
@click.command(
    "search", context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]}
)
@click.argument("query", nargs=-1, type=values.QUESTION, required=True)
@options.limit_option("notes", 10)
@click.option("--words", is_flag=True, help="Match words alone, even if a model is set.")
@options.json_option
def command(query: tuple[str, ...], limit: int, words: bool, as_json: bool) -> None:
    """Search the notes for words, a question or an error line.

    Any word may match. "Quoted phrases", tag:NAME, type:NAME and branch:NAME narrow it.
    With the setting meaning.model, notes that say it in other words are found too.

    \b
    Example:
      kb search 'why do retries pile up tag:network'
    """
    base, typed = options.open_base(), " ".join(query)
    hits = base.search(typed, limit, words=words)
    if as_json:
        output.as_json(hits)
    else:
        for hit in hits:
            place = output.styled(f"{hit.path}:{hit.line}", dim=True)
            title = f"{hit.title} › {hit.section}" if hit.section else hit.title
            output.lines(
                [f"{output.styled(title, bold=True)}  {place}", f"  {output.styled(hit.snippet)}"]
            )
    if as_words := base.searcher.taken_as_words(typed):
        output.remark(f"searched for {as_words[0]} as text, not as a filter")
    if better := base.searcher.did_you_mean(typed):
        output.remark(f"did you mean: {better}")
    elif not hits:
        output.remark("nothing found")
