package service

// HealthSensor is the load sensor that each execd runs. The queue's threshold is on the number
// of faults that it finds. Grid Engine takes a missing number for an alarm too.
const HealthSensor = "/etc/muster/health/sensor"
