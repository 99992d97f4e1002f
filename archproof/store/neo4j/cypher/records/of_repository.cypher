MATCH (record:Record)
USING INDEX SEEK record:Record(by_repository)
WHERE record.by_repository >= $start AND record.by_repository < $end
  AND ($tagged IS NULL OR record.by_tag STARTS WITH $tagged)
WITH record ORDER BY record.by_repository DESC LIMIT $limit
RETURN collect(properties(record))
