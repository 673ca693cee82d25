"""The language server. It asks the same resolver and rules as lint, so the editor and CI agree."""
