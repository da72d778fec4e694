-- Returns the layout's version, which becomes ARGV[1] if there is none yet.
return redis.call('SET', KEYS[1], ARGV[1], 'NX', 'GET') or ARGV[1]
