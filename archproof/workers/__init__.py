"""Celery: the queue, the task that runs a job, and the scheduler."""
