-- Takes a token from a bucket, and returns the wait. Times are in microseconds.
-- ARGV: the interval, the burst less one.
local time = redis.call('TIME')
local now = time[1] * 1000000 + time[2]
local full = math.max(tonumber(redis.call('GET', KEYS[1])) or now, now)
local wait = math.max(0, full - now - ARGV[2] * ARGV[1])

-- Doubles are exact up to here, which is in the year 2255.
full = math.min(full + ARGV[1], 2 ^ 53)
local expiry = string.format('%.0f', math.ceil(full / 1000))
redis.call('SET', KEYS[1], string.format('%.0f', full), 'PXAT', expiry)
return wait
