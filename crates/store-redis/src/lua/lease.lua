-- Begins or renews a lease. Returns the time in milliseconds, and who is alive.
-- ARGV: 'NX' to begin or 'XX' to renew, the replica, the lease in milliseconds.
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

-- A lease that is over is removed, so neither a renewal nor a clock set back can revive it.
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now)
redis.call('ZADD', KEYS[1], ARGV[1], now + ARGV[3], ARGV[2])
return { now, redis.call('ZRANGE', KEYS[1], '0', '-1') }
