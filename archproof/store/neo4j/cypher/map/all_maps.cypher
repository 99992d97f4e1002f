MATCH (share:MapShare)
RETURN collect(share.map)
