"""A team's first steps: drafting a spec, converting one, diagnosing it, and telling agents."""
