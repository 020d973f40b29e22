package sge

import (
	"context"
	_ "embed"
	"path/filepath"
	"strings"

	"muster/internal/service"
	"muster/racks"
)

// everyChange lets qalter do all that it can without a verifier in qmaster.
const everyChange = "a,ac,ar,A,binding,c_interval,c_occasion,ckpt,cwd,dl,e,hold_jid,hold_jid_ad,h,i,j,js,l_hard,l_soft," +
	"m,masterq,notify,M,N,o,P,p,pe_name,pe_min,q_hard,q_soft,R,r,S,t,v,w,CMDNAME"

//go:embed verify-array.sh
var verifyArrayScript []byte

func arrayVerifier(site *racks.Site) service.File {
	return service.File{Path: filepath.Join(site.Platform.SGECommon, "verify-array"), Mode: 0o755, Data: verifyArrayScript}
}

func arrayPolicy(site *racks.Site) object {
	return object{{"jsv_url", arrayVerifier(site).Path}, {"jsv_allowed_mod", everyChange}}
}

// verifyArrays leaves a verifier of the admin's in place, since qmaster can have only one.
func (s *syncer) verifyArrays(ctx context.Context, _ map[string][]string) error {
	return s.once("global", "array verifier", "added", func() error {
		dump, err := s.Run(ctx, "qconf", "-sconf")
		settings := parseObject(dump)
		if err != nil || !strings.EqualFold(settings.get("jsv_url"), "none") {
			return err
		}
		return s.change(ctx, "have qmaster check the task numbers of arrays", upload{"-Mconf", "global", settings.withAll(arrayPolicy(s.site)).String()})
	})
}
