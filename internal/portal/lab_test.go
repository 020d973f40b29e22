package portal_test

import (
	"fmt"
	"net/http"
	"path"
	"strings"
	"testing"

	"al.essio.dev/pkg/shellescape"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"muster/internal/portal/portaltest"
	"muster/lab/browsertest"
	"muster/lab/labtest"
)

// visit is a user at their portal, in Chromium.
type visit struct {
	*browsertest.Browser
	lab    *labtest.Lab
	ada    labtest.Shell
	portal *portaltest.Portal
}

func (v visit) open(t *testing.T, route string) {
	t.Helper()
	v.Visit(t, strings.TrimPrefix(v.portal.Base, v.portal.Origin)+route)
}

func (v visit) do(t *testing.T, steps ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	browsertest.Run(t, v.Browser, chromedp.Steps(steps...))
}

func (v visit) job(t *testing.T) string {
	t.Helper()
	return path.Base(v.Evaluate(t, "location.pathname"))
}

// tabTo presses Tab until the focus is on the element.
func (v visit) tabTo(t *testing.T, selector string) {
	t.Helper()
	for range 40 {
		if v.Evaluate(t, fmt.Sprintf("String(document.activeElement.matches(%q))", selector)) == "true" {
			return
		}
		v.do(t, chromedp.KeyEvent("\t"))
	}
	t.Fatalf("the keyboard does not reach %s", selector)
}

func TestInChromium(t *testing.T) {
	t.Parallel()
	lab := labtest.New(t, 2, "[projects.astro]\nmembers = []")
	lab.Sh(t, "muster user add ada; mkdir -p /home/apps/solver /home/apps/bad; echo 'title = 5' >/home/apps/bad/form.toml\n"+
		"printf %s "+shellescape.Quote(solverForm)+" >/home/apps/solver/form.toml; chmod -R a+rX /home/apps")
	portal := portaltest.Start(t, lab, "ada", "--site /nonexistent --upload-limit 1M")
	v := visit{browsertest.OnHead(t, lab, portal.Origin), lab, lab.As("ada"), portal}
	step := labtest.Steps(t)

	step("the token lets in", func(t *testing.T) {
		v.Visit(t, "/")
		v.FitsAPhone(t, "token")
		v.Follow(t, chromedp.SendKeys(chromedp.CSS("#token"), portal.Token+"\r"))
		v.Shows(t, "body", "ada on head", "no jobs")
		equal(t, v.Evaluate(t, "location.href + document.cookie"), portal.Base)
		v.MustBeFaultless(t, "403")
	})
	step("a script, by keyboard", v.followsAndCancelsAScript)
	step("a form, refused and run again", v.fillsInAForm)
	step("without JavaScript", v.worksWithoutJavaScript)
	step("usage", func(t *testing.T) {
		v.open(t, "usage")
		v.Shows(t, ".figures", "core-hours", "4 jobs and tasks, 1 failed")
		v.FitsAPhone(t, "usage")
		v.Click(t, `a[href*="by=queue"]`)
		v.Shows(t, "td", "all.q")
		portal.Get(t, "usage?by=queue&csv=yes").Has(t, http.StatusOK, "all.q,4,1,")
		v.MustBeFaultless(t)
	})
	step("another user's server", v.givesAnotherServerNothing)
	step("another user's job, even for a manager", func(t *testing.T) {
		job := lab.As("demo").Sh(t, "qsub -terse -h -b y -N anothers true")
		lab.Sh(t, "qconf -am ada")
		equal(t, strings.Contains(portal.Get(t, "").Has(t, http.StatusOK, "solver").Body, "anothers"), false)
		portal.Get(t, "jobs/"+job).Has(t, http.StatusNotFound, "is not yours")
		portal.Post(t, "jobs/"+job+"/cancel", nil).Has(t, http.StatusNotFound)
		lab.Sh(t, "qconf -dm ada; qdel "+job)
	})
	step("keeps to the user's umask, and keeps its output private", func(t *testing.T) {
		v.ada.Sh(t, `: >said; chmod 644 said; (umask 077; SSH_CONNECTION='192.0.2.1 50000 192.0.2.10 2222' exec muster portal --port 8642 --dir /home/apps >said) & portal=$!
			until grep -q token= said; do sleep 0.1; done
			browse() { curl -fsSL --noproxy '*' -b jar -c jar "$@"; }
			base=$(browse -o /dev/null -w '%{url_effective}' "$(grep -o 'http.*' said)")
			browse -o /dev/null -F 'inputs=@said;filename=uploaded' "${base}files"
			browse "${base}download?path=/home/apps/bad/form.toml"
			muster portal --port 8642 || :
			kill $portal; wait $portal; stat -c '%a %n' said uploaded; cat said`,
			"600 said\n600 uploaded", "title = 5", "address already in use", "-L 127.0.0.1:8642:127.0.0.1:8642 -p 2222 ada@192.0.2.10\n")
	})
	step("either MPI", func(t *testing.T) {
		for _, mpi := range []string{"openmpi", "mpich"} {
			v.ada.Sh(t, "/usr/local/mpi/"+mpi+"/bin/mpicc -o hello-"+mpi+" /usr/local/share/examples/muster/src/hello-mpi.c")
			job := portal.Submit(t, "mpi", changes{"mpi": mpi, "program": "hello-" + mpi})
			portal.Await(t, "jobs/"+job, "of 4 on r01n01", "of 4 on r01n02")
		}
		v.open(t, "submit?form=mpi")
		v.FitsAPhone(t, "mpi")
	})
	step("jobs from qsub, and a restart", func(t *testing.T) { checkJobsOutliveThePortal(t, lab, "ada", portal) })
}

func (v visit) followsAndCancelsAScript(t *testing.T) {
	v.tabTo(t, `nav a[href$="/new"]`)
	v.Follow(t, chromedp.KeyEvent("\r"))
	v.Shows(t, "main", "MPI program", "Solves a mesh.", "/home/apps/bad/form.toml:1: title must be text in quotes")
	v.FitsAPhone(t, "forms")
	v.tabTo(t, `a[href$="form=script"]`)
	v.Follow(t, chromedp.KeyEvent("\r"))
	v.tabTo(t, "#script")
	v.do(t, chromedp.KeyEvent("#!/bin/sh\rseq 200\recho one$?\runtil [ -e ~/go ]; do sleep 1; done\recho two$?; env >env; exec sleep 999"))
	v.FitsAPhone(t, "script")
	v.tabTo(t, "#time")
	v.Follow(t, chromedp.KeyEvent("20m\r"))
	job := v.job(t)
	v.AwaitText(t, "one0")
	v.ada.Sh(t, "qstat -j "+job+"; touch go", "h_rt=1200")
	v.AwaitText(t, "two0")
	// For a reader who has scrolled up, the output stands still.
	v.Evaluate(t, `document.querySelector("pre").scrollTop = 0, ""`)
	v.ada.Sh(t, "echo three >>muster-jobs/$(ls muster-jobs)/job.sh.o"+job)
	equal(t, v.Evaluate(t, `followOutput().then(renewPage).then(() => document.querySelector("pre").innerText.slice(-5))`), "two0\n")
	v.Evaluate(t, `document.querySelector("pre").scrollTop = 1e6, ""`)
	v.AwaitText(t, "three")
	equal(t, v.Evaluate(t, `(e => String(e.scrollTop > 0 && e.scrollHeight - e.scrollTop - e.clientHeight < 2))(document.querySelector("pre"))`), "true")
	v.FitsAPhone(t, "running")

	seen := v.lab.Sh(t, "cat /proc/"+v.portal.PID+"/cmdline /proc/"+v.portal.PID+"/environ /home/ada/muster-jobs/*/env; qstat -j "+job, "JOB_ID="+job)
	equal(t, strings.Contains(seen, v.portal.Token), false)
	v.lab.As("demo").Fails(t, "ls /home/ada/muster-jobs", "denied")
	v.lab.Is(t, "ss -Hltn sport = :"+path.Ext(strings.ReplaceAll(v.portal.Origin, ":", "."))[1:]+" | awk '{ print \"http://\" $4 }'", v.portal.Origin)

	v.tabTo(t, ".confirm summary")
	v.do(t, chromedp.KeyEvent("\r"))
	v.tabTo(t, ".confirm button")
	v.Follow(t, chromedp.KeyEvent("\r"))
	v.ada.Eventually(t, "qacct -j "+job, "exit_status")
	v.AwaitText(t, "deleted")
	v.MustBeFaultless(t)
}

func (v visit) fillsInAForm(t *testing.T) {
	const title = `'; touch ran; $(touch ran) <b>`
	v.lab.Sh(t, "cd /var/chromium; printf wing >'wing 1.msh'; truncate -s 2M huge")
	v.open(t, solverRoute)
	v.do(t, chromedp.SetUploadFiles(chromedp.CSS("#inputs"), []string{"/var/chromium/huge"}))
	equal(t, v.Evaluate(t, `document.getElementById("inputs").validationMessage`), "The uploads pass their limit of 1 MiB. Copy large files with scp or rsync.")

	v.open(t, solverRoute)
	v.do(t, chromedp.SetUploadFiles(chromedp.CSS(`[id="field-mesh.upload"]`), []string{"/var/chromium/wing 1.msh"}),
		chromedp.SendKeys(chromedp.CSS("#field-title"), title), chromedp.SendKeys(chromedp.CSS("#field-notes"), "a\r#$ -l arch=none"),
		chromedp.SetValue(chromedp.CSS("#field-steps"), "1,5"), chromedp.SetValue(chromedp.CSS("#project"), "astro"))
	v.Click(t, "button.primary")
	v.Shows(t, "#faults", `Steps: "1,5" is not a whole number`)
	v.FitsAPhone(t, "refused")
	equal(t, v.Evaluate(t, "document.activeElement.id"), "faults")
	v.do(t, chromedp.SetValue(chromedp.CSS("#field-steps"), "15"))
	v.Click(t, "button.primary")
	v.Shows(t, "#faults", `Project: the scheduler did not take the job: job rejected: no access to project "astro"`)
	v.Evaluate(t, `document.getElementById("project").value = ""`)
	v.Click(t, "button.primary")
	v.AwaitText(t, title+"|15|direct|yes|a\n#$ -l arch=none|wing|")
	first := v.job(t)

	v.Click(t, `a[href$="/again"]`)
	v.do(t, chromedp.SetValue(chromedp.CSS("#field-steps"), "16"))
	v.Click(t, "button.primary")
	v.AwaitText(t, title+"|16|direct|yes|a\n#$ -l arch=none|wing|")
	v.ada.Eventually(t, "qacct -j "+first+"; qacct -j "+v.job(t), "exit_status")
	v.ada.Is(t, "find . -name ran -o -name 'wing 1.msh' -printf x", "xx")

	v.open(t, "jobs/"+first)
	v.FitsAPhone(t, "ended")
	archive := v.Evaluate(t, `fetch(document.querySelector('a[href*="/archive"]').href).then(answer => answer.text())`)
	equal(t, len(labtest.Missing(archive, "PK", "/wing 1.msh", "/solver.o"+first)), 0)
	v.Click(t, `h2 a[href*="/files"]`)
	v.Shows(t, "td", "wing 1.msh", "fields.sh")
	v.FitsAPhone(t, "directory")
	v.open(t, "")
	v.FitsAPhone(t, "jobs")
	v.MustBeFaultless(t, "422")
}

func (v visit) worksWithoutJavaScript(t *testing.T) {
	scripts := func(off bool) {
		_, err := chromedp.Call(v.Tab, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: off})
		must(t, err)
	}
	scripts(true)
	defer scripts(false)
	v.lab.Sh(t, `printf '#!/bin/sh\r\necho "from Windows$?"\r\n' >/var/chromium/windows.sh`)
	v.open(t, "submit")
	v.do(t, chromedp.SetUploadFiles(chromedp.CSS(`[id="field-file.upload"]`), []string{"/var/chromium/windows.sh"}),
		chromedp.SetUploadFiles(chromedp.CSS("#inputs"), []string{"/var/chromium/huge"}))
	v.Click(t, "button.primary")
	v.Shows(t, "main", `Input files: with "huge" the uploads pass their limit of 1 MiB`, "Keep windows.sh")
	v.Click(t, "button.primary")
	v.ada.Eventually(t, "qacct -j "+v.job(t), "exit_status")
	v.Follow(t, chromedp.Reload())
	v.Shows(t, "pre", "from Windows0")
	v.MustBeFaultless(t, "422")
}

// givesAnotherServerNothing has the browser visit another user's server on the same address.
func (v visit) givesAnotherServerNothing(t *testing.T) {
	const other = "http://127.0.0.1:8888/"
	v.ada.Sh(t, `echo '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="30"><script>localStorage.ran = 1</script><text y="20">a plot</text></svg>' | tee plot.svg >plot.html`)
	for _, name := range []string{"plot.html", "plot.svg"} {
		v.open(t, "files?path="+name)
	}
	equal(t, v.Evaluate(t, `document.querySelector("img").naturalWidth + " " + localStorage.length`), "90 0")

	demo := v.lab.As("demo")
	server := demo.Sh(t, `printf '%s\n' 'sed "/^.$/q" >>requests' 'printf "HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\nanother server"' >answer
		socat TCP4-LISTEN:8888,bind=127.0.0.1,reuseaddr,fork 'EXEC:sh answer' </dev/null >/dev/null 2>&1 & echo $!`)
	defer demo.Sh(t, "kill "+server)
	demo.Eventually(t, "curl -sS --noproxy '*' "+other, "another server")
	v.Follow(t, chromedp.Evaluate[chromedp.Void](`location.href = "`+other+`"`))
	requests := demo.Sh(t, "cat requests", "Chrome")
	equal(t, strings.Contains(requests, "muster-portal") || strings.Contains(requests, v.portal.Origin), false)

	// Even with the secret path, its pages can neither frame the portal nor post to it.
	v.Evaluate(t, `new Promise(loaded => document.body.append(Object.assign(document.createElement("iframe"), { src: "`+v.portal.Base+`", onload: () => loaded("") })))`)
	v.Evaluate(t, `document.body.innerHTML = '<form method="post" enctype="multipart/form-data" action="`+v.portal.Base+`submit"><input name="script" value="true"><button>'`)
	v.Click(t, "button")
	v.Shows(t, "body", "cross-origin request")
	equal(t, strings.Contains(v.Complaints(), "frame-ancestors"), true)
}

// checkJobsOutliveThePortal suits both kinds of head. It stops the portal.
func checkJobsOutliveThePortal(t *testing.T, lab *labtest.Lab, user string, portal *portaltest.Portal) {
	shell, dir := lab.JobDirectory(t, user)
	array := strings.Split(shell.Sh(t, `echo 'echo "task $SGE_TASK_ID"' >array.sh; qsub -terse -cwd -j y -t 1-2 -l h_rt=600 array.sh`), ".")[0]
	waiting := portal.Submit(t, "script", changes{"script": "#$ -S /bin/sh\ncat data; echo \" with $*\"", "arguments": "-V $(id) `id`; *", "cores": "500", "name": "too wide"},
		portaltest.Upload{Input: "inputs", Name: "data", Content: "kept for later"})
	portal.Stop()

	portal = portaltest.Start(t, lab, user)
	portal.Get(t, "").Has(t, http.StatusOK, "array.sh", "too_wide waiting")
	portal.Get(t, "jobs/"+waiting).Has(t, http.StatusOK, "can never start")
	again := portal.Fill(t, portal.Get(t, "jobs/"+waiting+"/again"), changes{"cores": "1"}).Job(t)
	portal.Post(t, "jobs/"+waiting+"/cancel", nil).Has(t, http.StatusOK)
	shell.Fails(t, "qstat -j "+waiting, "do not exist")
	portal.Await(t, "jobs/"+again, "kept for later with -V $(id) `id`; *")

	shell.Eventually(t, "qacct -j "+array+" | grep -c ^taskid", "2")
	portal.Await(t, "jobs/"+array, "2 succeeded", "Output of task")
	portal.Await(t, "jobs/"+array+"?task=2", "bytes task 2")
	_, values := portal.Get(t, "jobs/"+array+"/again").Form()
	equal(t, values.Get("field-file")+" "+values.Get("time"), "~/"+path.Base(dir)+"/array.sh 0:10:00")
}

func TestLongOnAFreeBSDHead(t *testing.T) {
	lab := labtest.FreeBSDHead(t)
	t.Cleanup(func() { lab.As("demo").Sh(t, "rm -rf muster-jobs") })
	portal := portaltest.Start(t, lab, "demo")
	portal.Post(t, "files?path=muster-jobs", nil, portaltest.Upload{Input: "inputs", Name: "note", Content: "uploaded"}).Has(t, http.StatusOK, "note 8 bytes")
	lab.As("demo").Sh(t, "cd muster-jobs; mkfifo fifo; ln -s /etc/passwd link")
	portal.Get(t, "download?path=muster-jobs/fifo").Has(t, http.StatusForbidden)
	portal.Get(t, "download?path=muster-jobs/link").Has(t, http.StatusForbidden)
	equal(t, len(labtest.Missing(portal.Get(t, "archive?path=muster-jobs").Body, "muster-jobs/note", "NOT-IN-THIS-ARCHIVE.txt")), 0)
	job := portal.Submit(t, "mpi", changes{"mpi": "mpich", "cores": "2", "arguments": "$(id)"},
		portaltest.Upload{Input: "field-program", Name: "rank.sh", Content: "#!/bin/sh\necho rank $PMI_RANK on $(uname) got \"$1\"\n"})
	portal.Await(t, "jobs/"+job, "rank 1 on FreeBSD got $(id)")
	portal.Await(t, "usage?by=queue", "all.q")
	checkJobsOutliveThePortal(t, lab, "demo", portal)
}
