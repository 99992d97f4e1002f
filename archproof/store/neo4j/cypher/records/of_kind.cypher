MATCH (record:Record)
USING INDEX SEEK record:Record(uid)
WHERE record.uid >= $start AND record.uid < $end
WITH record ORDER BY record.uid DESC LIMIT $limit
RETURN collect(properties(record))
