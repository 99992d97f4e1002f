"""TypeScript and JavaScript, with the scripts in Vue and Svelte files."""
