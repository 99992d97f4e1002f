from dataclasses import dataclass


@dataclass
class JobRequest:
    id: int
    cents: int
