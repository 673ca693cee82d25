"""Settings, CI workflows and the set-up of coding agents."""
