"""What a spec means for all possible code: `analyze_spec` and `diff_spec`."""
