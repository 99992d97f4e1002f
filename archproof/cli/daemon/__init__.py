"""A process that outlives a check of a large repository, and runs the user's next checks.

It has its modules loaded and its facts in memory, so it answers several times sooner. It only ever
saves time: a command that gets no answer from it does the work itself. It needs Linux.
"""
