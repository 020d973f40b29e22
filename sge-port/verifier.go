package sge

import (
	"context"
	_ "embed"
	"fmt"
	"path/filepath"
	"strings"

	"muster/internal/service"
	"muster/racks"
)

var (
	//go:embed verify-script.sh
	scriptChecks string
	//go:embed verify-job.sh
	verifyScript string
	//go:embed note-submission.sh
	noteSubmission string
)

// jobVerifier gives the script with the site's values.
func jobVerifier(site *racks.Site, locked []string) []byte {
	return fmt.Appendf(nil, "#!/bin/sh\n%sshort_seconds=%d long_limit=%d default_memory=%s\nshorter_queues='%s'\nlocked='%s'\nkeeps_failed=%t\n%s", service.Banner,
		site.Scheduler.ShortMinutes*60, longLimit(site), site.Scheduler.DefaultMemory, strings.Join(shorterQueues(site), "|"), strings.Join(locked, " "), site.Auto.KeepsFailed(), noteSubmission+scriptChecks+verifyScript)
}

// qmasterVerifier is where qmaster's copy is. Released cells have this name in their jsv_url.
func qmasterVerifier(site *racks.Site) string {
	return filepath.Join(site.Platform.SGECommon, "verify-array")
}

// qmaster does not run its verifier for qalter, and only looks the options up in jsv_allowed_mod.
// everyChange is what earlier releases allowed.
const everyChange = "a,ac,ar,A,binding,c_interval,c_occasion,ckpt,cwd,dl,e,hold_jid,hold_jid_ad,h,i,j,js,l_hard,l_soft," +
	"m,masterq,notify,M,N,o,P,p,pe_name,pe_min,q_hard,q_soft,R,r,S,t,v,w,CMDNAME"

// safeChanges leaves out -l and -pe, from which the verifier derives what a job books, and -P, since an empty one takes a job out from under its project's cap.
var safeChanges = strings.NewReplacer(",l_hard,", ",", ",P,", ",", ",pe_name,pe_min,", ",").Replace(everyChange)

func verifierPolicy(site *racks.Site) object {
	return object{{"jsv_url", qmasterVerifier(site)}, {"jsv_allowed_mod", safeChanges}}
}

// setVerifier leaves a verifier of the admin's in place, since qmaster can have only one, and so a list of options that the admin has edited.
func (s *syncer) setVerifier(ctx context.Context, _ map[string][]string) error {
	const added = "global array verifier"
	wasAdded := s.managedObjects.Values[added] != ""
	return s.once("global", "qalter", safeChanges, func() error {
		dump, err := s.Run(ctx, "qconf", "-sconf")
		if err != nil {
			return err
		}
		settings := parseObject(dump)
		url, allowed := settings.get("jsv_url"), strings.Join(members(settings.get("jsv_allowed_mod")), ",")
		if (strings.EqualFold(url, "none") && !wasAdded) || (url == qmasterVerifier(s.site) && allowed == everyChange) {
			err = s.change(ctx, "have qmaster verify each job, and refuse qalter -l, -pe and -P", upload{"-Mconf", "global", settings.withAll(verifierPolicy(s.site)).String()})
		}
		if err == nil {
			s.managedObjects.Values[added] = "added"
		}
		return err
	})
}
