//go:build linux

package faults

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
)

// withMargin is when a call with that timeout_ms ends, if the API gives no account of the timeout itself.
func withMargin(timeout time.Duration) time.Duration { return timeout + timeout/50 + time.Second }

var everyFetchTool = append([]string{"foura_read"}, harness.FetchTools...)

func argumentsWithTimeout(tool string, timeout time.Duration) string {
	return fmt.Sprintf(`{"timeout_ms":%d,`, timeout.Milliseconds()) + harness.Target(tool, launch.Site)[1:]
}

func TestTimingOfASlowAPI(t *testing.T) {
	simulate(t, everyTransport, nil, func(s *simulation) {
		for name, slow := range map[string]http.HandlerFunc{"silent": hang, "trickling": trickle} {
			s.upstream.script(slow)
			for _, tool := range everyFetchTool {
				timeout := time.Second
				if tool == "foura_auto" {
					timeout = 5 * time.Second // It takes no less.
				}
				s.takesExactly(withMargin(timeout), tool+" on a "+name+" API", func() {
					s.Call(tool, argumentsWithTimeout(tool, timeout)).Fails("upstream_error", "reason", "timeout", "retryable", "true")
				})
				s.wantUpstreamIdle()
			}
		}
	})
}

func TestTimingOfTheLongestCall(t *testing.T) {
	const longest = 180 * time.Second
	simulate(t, everyTransport, nil, func(s *simulation) {
		s.upstream.script(hang)
		s.takesExactly(withMargin(longest), "foura_auto", func() {
			s.Call("foura_auto", argumentsWithTimeout("foura_auto", longest)).Fails("upstream_error", "reason", "timeout")
		})
	})
}

func TestTimingOfASlowSite(t *testing.T) {
	simulate(t, everyTransport, []string{"FOURA_MCP_BACKEND=direct"}, func(s *simulation) {
		for _, slow := range []http.HandlerFunc{hang, trickle} {
			s.upstream.script(slow)
			for _, tool := range []string{"foura_single", "foura_read"} {
				s.takesExactly(time.Second, tool, func() {
					s.Call(tool, argumentsWithTimeout(tool, time.Second)).Fails("upstream_error", "reason", "timeout")
				})
				s.wantUpstreamIdle()
			}
		}
	})
}

func TestTimingOfABrokenAPI(t *testing.T) {
	simulate(t, everyTransport, nil, func(s *simulation) {
		for _, fault := range brokenAPIs(closeCleanly) {
			s.upstream.script(fault.api)
			for _, tool := range harness.FetchTools {
				s.takesExactly(0, tool+", "+fault.name, func() { s.Call(tool, harness.Target(tool, launch.Site)).Fails(fault.code) })
			}
		}
	})
}

func TestTimingOfRetries(t *testing.T) {
	read := harness.Target("foura_read", launch.Site)
	simulate(t, everyTransport, nil, func(s *simulation) {
		s.upstream.script(nil)
		for _, tool := range harness.FetchTools {
			s.takesExactly(0, tool, func() { s.Call(tool, harness.Target(tool, launch.Site)).Fails("service_unavailable") })
		}
		// It waits 0.5 to 1 s, and then 1 to 2 s.
		s.takes(1500*time.Millisecond, 3*time.Second, "backing off", func() { s.Call("foura_read", read).Fails("service_unavailable") })

		s.upstream.script(mockapi.Reply(429, `{"error":"Slow down","retryAfter":7}`))
		s.takesExactly(2*7*time.Second, "waiting as asked", func() { s.Call("foura_read", read).Fails("rate_limited") })
		s.takesExactly(0, "a wait that would overrun", func() {
			s.Call("foura_read", argumentsWithTimeout("foura_read", 5*time.Second)).Fails("rate_limited")
		})
	})
}

func patientBatch(size int) string {
	var batch []string
	for id := range size {
		batch = append(batch, patientCall(id, launch.Site))
	}
	return "[" + strings.Join(batch, ",") + "]"
}

func TestTimingOfLambdasDeadline(t *testing.T) {
	// Two seconds are kept for the reply, and up to two more for converting and storing.
	const deadline, earliest, latest = 30 * time.Second, 26 * time.Second, 28 * time.Second
	simulate(t, []string{"lambda"}, nil, func(s *simulation) {
		s.functionTimeout = deadline
		s.upstream.script(hang)
		for _, tool := range everyFetchTool {
			s.takesExactly(earliest, tool, func() {
				s.Call(tool, argumentsWithTimeout(tool, 2*deadline)).Fails("upstream_error", "reason", "timeout")
			})
		}
		s.takes(earliest, latest, "a batch of more calls than run at once", func() {
			for _, answer := range answersIn(s.t, []byte(s.Post(patientBatch(20)).Body)) {
				resultIn(s.t, "foura_single", answer).Fails("upstream_error", "reason", "timeout")
			}
		})
		s.wantUpstreamIdle()
	})
}

func TestTimingOfRefusalsAndHangUps(t *testing.T) {
	for _, backend := range []string{"foura", "direct"} {
		variables := []string{"FOURA_MCP_MAX_CONCURRENCY=1", "FOURA_MCP_BACKEND=" + backend}
		simulate(t, []string{"serve", "stdio"}, variables, func(s *simulation) {
			for _, message := range []string{patientCall(1, launch.Site), patientBatch(1), strings.Replace(patientCall(1, launch.Site), "single", "read", 1)} {
				s.takesExactly(0, "refusing calls, and freeing an abandoned one's place", func() {
					s.upstream.script(hang)
					hangUp := s.startCall(message)
					for _, tool := range everyFetchTool {
						s.Call(tool, harness.Target(tool, launch.Site)).Fails("at_capacity")
					}
					hangUp()
					s.wantUpstreamIdle()
					s.upstream.script(healthy)
					s.Call("foura_single", page).OK()
				})
			}
		})
	}
}

func TestTimingOfInputPastALimit(t *testing.T) {
	simulate(t, everyTransport, nil, func(s *simulation) {
		s.takesExactly(0, "refusing", func() {
			wantRefusal(s.t, []byte(s.Post(strings.Repeat(" ", requestLimit)+"{}").Body), requestLimit)
			wantRefusal(s.t, []byte(s.Post(strings.Repeat("[", nestingLimit+1)+strings.Repeat("]", nestingLimit+1)).Body), nestingLimit)
		})
	})
}

// awsRetries is the longest that the AWS SDK pauses, in all, over its three attempts.
const awsRetries = 200 * time.Millisecond

// An outage is a way for an AWS service to fail, and how long a request to it then takes.
type outage struct {
	name        string
	handler     http.HandlerFunc
	least, most time.Duration
}

func outages(throttle http.HandlerFunc, timeout time.Duration) []outage {
	return []outage{{"down", onTheWire("", closeCleanly), 0, awsRetries}, {"throttling", throttle, 0, awsRetries}, {"hanging", hang, timeout, timeout}}
}

func TestTimingOfAnS3Outage(t *testing.T) {
	const storeTimeout = 5 * time.Second
	simulate(t, everyTransport, []string{"FOURA_MCP_PAYLOADS_BUCKET=bucket"}, func(s *simulation) {
		s.upstream.script(textReply(longPage))
		s.aws.script(mockapi.Reply(http.StatusOK, ""))
		uri := s.Call("foura_single", offloadPage).OK("data", "").Get("offloaded_resource_uri")
		for _, outage := range outages(s3Throttles, storeTimeout) {
			s.aws.script(outage.handler)
			s.takes(outage.least, outage.most, "storing with S3 "+outage.name, func() {
				s.Call("foura_single", offloadPage).OK("data", longPage).Says("could not be stored")
			})
			s.takes(outage.least, outage.most, "reading with S3 "+outage.name, func() {
				s.Call("foura_read", harness.Target("foura_read", uri)).Fails("service_unavailable")
			})
			s.takes(outage.least, outage.most, "resources/read with S3 "+outage.name, func() {
				if reply := s.Request("resources/read", `{"uri":"`+uri+`"}`); reply.Error == nil {
					s.t.Errorf("got %.300s", reply.Body)
				}
			})
		}
	})
}

func TestTimingOfAHangingStoreInAShortCall(t *testing.T) {
	// That is timeout_ms, the margin for the backend, and the time for finishing. The store alone would wait longer.
	const deadline = time.Second + 1020*time.Millisecond + 2*time.Second
	simulate(t, []string{"lambda"}, []string{"FOURA_MCP_PAYLOADS_BUCKET=bucket"}, func(s *simulation) {
		s.aws.script(hang)
		for _, c := range []struct{ tool, more, body string }{
			{"foura_read", "", longPage},
			{"foura_single", `"offload_large":true,`, longPage},
			{"foura_single", `"max_chars":100,`, longPage},
			{"foura_single", "", numbered(7 << 20)},
		} {
			s.upstream.script(textReply(c.body))
			s.takesExactly(deadline, c.tool+" with {"+c.more+"}", func() {
				s.Call(c.tool, harness.Target(c.tool, launch.Site, `"timeout_ms":1000,`, c.more)).OK().Says("could not be stored")
			})
		}
	})
}

const ssmTimeout = 3 * time.Second

var keyInSSM = []string{"FOURA_API_KEY=", "FOURA_MCP_SSM_PREFIX=/p"}

func ssmHolds(key string) http.HandlerFunc {
	return mockapi.Reply(http.StatusOK, `{"Parameters":[{"Name":"/p/api-key","Value":`+strconv.Quote(key)+`}]}`)
}

func TestTimingOfSSMAtAColdStart(t *testing.T) {
	for _, outage := range outages(ssmThrottles, ssmTimeout) {
		simulate(t, []string{"lambda"}, keyInSSM, func(s *simulation) {
			s.aws.script(outage.handler)
			s.takesExactly(ssmTimeout, "refusing with SSM "+outage.name, func() {
				if status := s.Request("ping", "{}").Status; status != http.StatusServiceUnavailable {
					s.t.Errorf("got %d", status)
				}
			})
			s.aws.script(ssmHolds(mockapi.Key))
			time.Sleep(250 * time.Millisecond)
			s.takesExactly(0, "the next call", func() { s.Call("foura_single", page).OK("data", "fine") })
		})
	}
}

func TestTimingOfASecondOfThrottlingAtAColdStart(t *testing.T) {
	simulate(t, []string{"lambda"}, keyInSSM, func(s *simulation) {
		s.aws.script(ssmThrottles)
		time.AfterFunc(time.Second, func() { s.aws.script(ssmHolds(mockapi.Key)) })
		s.takes(time.Second, 2*time.Second, "the first call", func() { s.Call("foura_single", page).OK("data", "fine") })
	})
}

func TestTimingOfSSMWhenWarm(t *testing.T) {
	simulate(t, everyTransport, keyInSSM, func(s *simulation) {
		s.aws.script(ssmHolds(mockapi.Key))
		call := func() { s.Call("foura_single", page).OK("data", "fine") }
		call()
		for _, outage := range outages(ssmThrottles, ssmTimeout) {
			s.aws.script(outage.handler)
			time.Sleep(time.Minute)
			s.takes(outage.least, outage.most, "the call that finds SSM "+outage.name, call)
			s.takesExactly(0, "the next call", call)
		}
	})
}

func TestTimingOfKeyRotation(t *testing.T) {
	const newKey = "pk_live_rotated_0123456789"
	simulate(t, everyTransport, keyInSSM, func(s *simulation) {
		s.aws.script(ssmHolds(mockapi.Key))
		s.Call("foura_single", page).OK()
		s.aws.script(ssmHolds(newKey))
		s.upstream.script(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("X-Api-Key") == newKey {
				healthy(w, r)
			} else {
				keyRefused(w, r)
			}
		})
		s.takesExactly(5*time.Second, "taking up the new key", func() {
			for tries := 0; tries < 100 && s.Call("foura_single", page).IsError; tries++ {
				time.Sleep(250 * time.Millisecond)
			}
		})
		if reads := s.aws.requests.Load(); reads != 2 {
			s.t.Errorf("SSM was read %d times", reads)
		}
	})
}
