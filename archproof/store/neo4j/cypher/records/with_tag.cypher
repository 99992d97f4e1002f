MATCH (record:Record)
USING INDEX SEEK record:Record(by_tag)
WHERE record.by_tag >= $start AND record.by_tag < $end
WITH record ORDER BY record.by_tag DESC LIMIT $limit
RETURN collect(properties(record))
