-- Returns the contents at the place ARGV[n] among the records KEYS[n], for each n. They are "?" if
-- that key holds something else.
local found = {}
for n, records in ipairs(KEYS) do
  local contents = redis.pcall('HGET', records, ARGV[n])
  found[n] = type(contents) == 'table' and '?' or contents
end
return found
