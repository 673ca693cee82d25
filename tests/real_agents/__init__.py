"""Claude Code, Codex, Gemini CLI and Copilot CLI, run for real against a scripted model."""
