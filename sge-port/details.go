package sge

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
)

// details is what qstat -j adds about one job.
type details struct {
	ID        int      `xml:"JB_job_number"`
	Name      string   `xml:"JB_job_name"`
	Owner     string   `xml:"JB_owner"`
	Submitted int64    `xml:"JB_submission_time"`
	NotBefore int64    `xml:"JB_execution_time"`
	Reserves  bool     `xml:"JB_reserve"`
	Command   string   `xml:"JB_script_file"`
	Directory string   `xml:"JB_cwd"`
	Joined    bool     `xml:"JB_merge_stderr"`
	Output    []string `xml:"JB_stdout_path_list>path_list>PN_path"`
	Errors    []string `xml:"JB_stderr_path_list>path_list>PN_path"`
	Mail      []struct {
		User string `xml:"MR_user"`
		Host string `xml:"MR_host"`
	} `xml:"JB_mail_list>element"`
	First  int `xml:"JB_ja_structure>task_id_range>RN_min"`
	Last   int `xml:"JB_ja_structure>task_id_range>RN_max"`
	Step   int `xml:"JB_ja_structure>task_id_range>RN_step"`
	AtOnce int `xml:"JB_ja_task_concurrency"` // qsub -tc
	Tasks  []struct {
		Number   int      `xml:"JAT_task_number"`
		Messages []string `xml:"JAT_message_list>ulong_sublist>QIM_message"`
		Usage    []figure `xml:"JAT_scaled_usage_list>scaled"`
		// Parts are the processes that a parallel job has started on nodes.
		Parts []figure `xml:"JAT_task_list>element>PET_scaled_usage>scaled"`
	} `xml:"JB_ja_tasks>ulong_sublist"`
	// remarks are the scheduler's own reasons, from its last run.
	remarks []string
}

type figure struct {
	Name  string  `xml:"UA_name"`
	Value float64 `xml:"UA_value"`
}

func (d details) errors() (messages []string) {
	for _, task := range d.Tasks {
		messages = append(messages, task.Messages...)
	}
	return messages
}

// details leaves out a job that has ended.
func (c Cell) details(ctx context.Context, ids []int) (map[int]details, error) {
	byID := map[int]details{}
	for batch := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(ids))), batchSize) {
		var document struct {
			// With qmaster down, qstat -j prints this and still succeeds.
			Fault    string    `xml:"AN_text"`
			Jobs     []details `xml:"djob_info>element"`
			Messages []struct {
				Jobs []int  `xml:"MES_job_number_list>ulong_sublist>ULNG_value"`
				Text string `xml:"MES_message"`
			} `xml:"messages>element>SME_message_list>element"`
		}
		numbers := make([]string, len(batch))
		for i, id := range batch {
			numbers[i] = strconv.Itoa(id)
		}
		if err := c.qstat(ctx, &document, "-j", strings.Join(numbers, ",")); err != nil {
			return nil, err
		} else if document.Fault != "" {
			return nil, unanswered(errors.New(document.Fault))
		}
		remarks := map[int][]string{}
		for _, message := range document.Messages {
			for _, id := range message.Jobs {
				remarks[id] = append(remarks[id], message.Text)
			}
		}
		for _, job := range document.Jobs {
			job.remarks = remarks[job.ID]
			byID[job.ID] = job
		}
	}
	return byID, nil
}
