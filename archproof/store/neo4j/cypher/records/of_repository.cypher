MATCH (record:Record)
USING INDEX SEEK record:Record(by_repository)
WHERE record.by_repository >= $start AND record.by_repository < $end
WITH record ORDER BY record.by_repository DESC LIMIT $limit
RETURN collect(properties(record))
